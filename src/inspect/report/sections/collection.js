// The section of Report::plot and Report::image.
"use strict";
clcoll.register("collection", (section, parent) => {
    const {element, format, count, numbers} = clcoll;
    const {isImage, hasColour, rows, columns, step, fields, fieldCount} = section;
    report.excerpt(parent, "Added", section.excerpt);
    if (rows * columns === 0) return clcoll.note(parent, "It has no elements.");
    if (step > 1) {
        clcoll.note(
            parent,
            (isImage
                ? `Each pixel is the mean of ${step} by ${step} elements, or a NaN or infinity among them.`
                : `Each point stands for ${format(step)} elements.`) +
                " The table and the histogram count every element.",
        );
    }
    if (fields.length < fieldCount)
        clcoll.note(parent, `These are the first ${fields.length} of ${fieldCount} fields.`);

    const names = fields.map((_, k) =>
        hasColour ? ["red", "green", "blue", "alpha"][k] : fieldCount > 1 ? `field ${k}` : "value",
    );
    fields.forEach((field, k) =>
        report.warnOfNotFinite(
            parent,
            field,
            report.elementName(field.firstNotFinite, isImage ? columns : 0) + (fieldCount > 1 ? ` of ${names[k]}` : ""),
        ),
    );
    clcoll.table(parent, {
        columns: ["", "type", "elements", "least", "greatest", "mean", "NaN", "infinite"],
        rows: fields.map(({type, reached, min, max, mean, nans, infinities}, k) => [
            names[k],
            type,
            isImage ? `${format(rows)} by ${format(columns)}` : reached,
            ...(min === null ? ["none", "none"] : clcoll.formatRange({min, max})),
            mean ?? "none",
            nans,
            infinities,
        ]),
    });
    const wide = fields.filter(({type}) => report.isWideInteger(type));
    clcoll.warnOfRounding(parent, clcoll.extent(wide.flatMap(({min, max}) => [min, max])));

    const grid = {
        columns: Math.ceil(columns / step),
        rows: Math.ceil(rows / step),
        xStep: step,
        yStep: step,
        size: 420,
    };
    const plot = (into, field, name) => {
        const y = numbers(field.values);
        const x = Float64Array.from(y, (_, k) => k * step);
        const worst = field.worst && numbers(field.worst);
        const band = worst && {
            name: `mean of ${count(step, "element")}`,
            low: field.low,
            high: field.high,
            bandName: "their least to greatest",
            marks: x.filter((_, k) => worst[k] !== 0),
        };
        clcoll.plot(into, {series: [{name, x, y, ...band}], xLabel: "element", yLabel: name, width: 560});
    };
    const view = element("div", {class: "row"}), choices = clcoll.choicesOf(parent);
    const first = report.kept(choices.field, fields.length, 0);
    const show = (k) => {
        view.replaceChildren();
        if (hasColour) clcoll.image(view, {...grid, rgb: fields.slice(0, 3).map((field) => field.values)});
        else if (isImage) clcoll.image(view, {...grid, values: fields[k].values, valueLabel: names[k]});
        else plot(view, fields[k], names[k]);
        clcoll.histogram(view, {...fields[k].histogram, xLabel: names[k], yLabel: "elements"});
    };
    if (fields.length > 1) {
        clcoll.choice(report.controls(parent), {
            label: hasColour ? "Histogram of" : "Show",
            name: "field",
            options: names,
            value: first,
            onChange: (k) => show((choices.field = k)),
        });
    }
    parent.append(view);
    show(first);
});
