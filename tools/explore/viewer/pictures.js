// A script's 2-D arrays, side by side.
"use strict";
{
    /** Each value is 0xRRGGBB. */
    const drawInColour = (parent, options) => {
        const colours = clcoll.numbers(options.values);
        const rgb = [16, 8, 0].map((shift) => colours.map((colour) => colour >> shift & 255));
        clcoll.image(parent, {...options, rgb}).legend.append("without alpha");
    };

    clcoll.register("pictures", ({pictures, xLabel, yLabel}, parent) => {
        const row = parent.appendChild(clcoll.element("div", {class: "row"}));
        for (const picture of pictures) {
            const {caption, xStep, yStep, inColour} = picture;
            const thinned = xStep * yStep > 1 ? ` (1 column in ${xStep}, 1 row in ${yStep})` : "";
            (inColour ? drawInColour : clcoll.image)(row, {...picture, xLabel, yLabel, caption: caption + thinned});
        }
    });
}
