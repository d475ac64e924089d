// A script's 2-D arrays, side by side.
"use strict";
{
    /** Each value is 0xRRGGBB. */
    const drawInColour = (parent, options) => {
        const colours = clcoll.numbers(options.values), {columns, rows} = options;
        const levels = (k) => [16, 8, 0].map((shift) => colours[k] >> shift & 255);
        const chart = clcoll.image(parent,
            {...options, describe: (x, y) => `red, green, blue: ${levels(y * columns + x).join(", ")}`});
        chart.legend.replaceChildren("in its own colours, without alpha");
        const cells = clcoll.element("canvas", {width: columns, height: rows}), pixels = new ImageData(columns, rows);
        colours.forEach((_, k) => pixels.data.set([...levels(k), 255], 4 * k));
        cells.getContext("2d").putImageData(pixels, 0, 0);
        chart.context.drawImage(cells, 0, 0, chart.width, chart.height);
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
