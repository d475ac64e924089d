// A grid of cells, coloured by value or by category.
"use strict";
{
    const {element, format, numbers} = clcoll;

    // Dark to light, so that the order survives in grey.
    const ramp = [[22, 18, 72], [38, 84, 148], [30, 150, 140], [140, 204, 96], [253, 240, 130]];
    const special = {
        nan: {name: "NaN", color: "#d6008f"},
        infinite: {name: "infinite", color: "#ff7a00"},
        absent: {color: "#d9d9d9"},
    };
    const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

    const shade = (share) => {
        const along = Math.min(1, Math.max(0, share)) * (ramp.length - 1);
        const stop = Math.min(ramp.length - 2, Math.floor(along));
        return ramp[stop].map((from, c) => from + (ramp[stop + 1][c] - from) * (along - stop));
    };

    /** A pixel for each cell, or for several if they do not fit. `colorOf` gets their row-major positions. */
    const pixelsOf = (columns, rows, width, height, colorOf) => {
        const fitted = (count, room) => Math.max(1, Math.min(count, Math.round(room * window.devicePixelRatio)));
        const pixels = new ImageData(fitted(columns, width), fitted(rows, height));
        const columnAt = (x) => Math.floor(x * columns / pixels.width);
        const rowAt = (y) => Math.floor(y * rows / pixels.height);
        for (let y = 0; y < pixels.height; ++y) {
            for (let x = 0; x < pixels.width; ++x) {
                const cells = [];
                for (let row = rowAt(y); row < rowAt(y + 1); ++row)
                    for (let column = columnAt(x); column < columnAt(x + 1); ++column)
                        cells.push(row * columns + column);
                pixels.data.set([...colorOf(cells), 255], 4 * (y * pixels.width + x));
            }
        }
        return pixels;
    };

    const scaleLegend = (label, {min, max}) => {
        const bar = element("span", {class: min < max ? "swatch ramp" : "swatch"});
        bar.style.background = min < max ? `linear-gradient(to right, ${ramp.map((stop) => `rgb(${stop})`)})`
                                         : `rgb(${shade(0.5)})`;
        const [least, greatest] = clcoll.formatRange({min, max}, 4);
        return min < max ? element("span", {class: "scale"}, `${label}: ${least}`, bar, greatest)
                         : element("span", {class: "scale"}, bar, `${label}: ${format(min)}`);
    };

    /**
     * Appends an image, and returns its chart, with `outline(column, row, color)` to mark a cell.
     *
     *   columns, rows, values   row-major, with row 0 at the top
     *   xLabel, yLabel, valueLabel
     *   range                   {min, max} of the colours, by default those of the values
     *   categories              [{name, color}], with colours as #rrggbb: each value is then a position in this list
     *   rgb                     in place of `values`: lists of red, green and blue, from 0 to 255
     *   present, absentName     a flag for each cell, and what the legend calls the cells without it
     *   xStart, xStep, yStart, yStep   cell k stands for `step` positions of its axis, from start + k * step
     *   describe(column, row)   the text for the cell under the pointer
     *   onPick(column, row)     called on a click
     *   size                    the longer side in pixels, with square cells if they are readable; or width, height
     *   caption
     */
    clcoll.image = (parent, options) => {
        const {columns, rows, xLabel = "column", yLabel = "row", valueLabel = "value", categories, caption} = options;
        const {xStart = 0, xStep = 1, yStart = 0, yStep = 1, size = 360, absentName = "no value"} = options;
        const rgb = options.rgb?.map(numbers);
        const values = rgb?.[0] ?? numbers(options.values);
        const present = options.present && numbers(options.present);
        const range = options.range ?? clcoll.extent(present ? values.filter((_, i) => present[i]) : values);
        const scale = size / Math.max(columns * xStep, rows * yStep, 1);
        const {width: wantedWidth = Math.max(100, Math.round(columns * xStep * scale))} = options;
        const {height = Math.max(60, Math.round(rows * yStep * scale))} = options;

        const specialAt = (i) => present && !present[i] ? "absent"
            : Number.isNaN(values[i]) ? "nan" : Number.isFinite(values[i]) ? null : "infinite";
        const palette = categories?.map(({color}) => channels(color));
        const seen = new Set();
        for (let i = 0; i < columns * rows; ++i) seen.add(specialAt(i));
        seen.delete(null);
        // Cells that share a pixel blend their values. Blending their colours would give ones that the legend lacks.
        const colorOf = (cells) => {
            const kinds = cells.map(specialAt), finite = cells.filter((_, k) => !kinds[k]);
            const kind = ["nan", "infinite"].find((one) => kinds.includes(one)) ?? (!finite.length && "absent");
            if (kind) return channels(special[kind].color);
            const mean = (list) => finite.reduce((sum, i) => sum + list[i] / finite.length, 0);
            const share = (mean(values) / 2 - range.min / 2) / (range.max / 2 - range.min / 2);
            return rgb?.map(mean) ?? palette?.[values[finite[0]]] ?? shade(range.min < range.max ? share : 0.5);
        };

        const cellOn = (at, start, step, count) =>
            Math.max(0, Math.min(count - 1, Math.floor((at + 0.5 - start) / step)));
        const cellAt = (x, y) => [cellOn(x, xStart, xStep, columns), cellOn(y, yStart, yStep, rows)];
        const describe = options.describe ?? ((column, row) => {
            const i = row * columns + column;
            if (!(i in values)) return "";
            const value = specialAt(i) === "absent" ? absentName
                : rgb ? `red, green, blue = ${rgb.map((channel) => format(channel[i], 4)).join(", ")}`
                : categories?.[values[i]]?.name ?? `${valueLabel} = ${format(values[i])}`;
            return `${yLabel} ${format(yStart + row * yStep)}, ${xLabel} ${format(xStart + column * xStep)}: ${value}`;
        });
        const axis = (label, start, step, count) =>
            ({min: start - 0.5, max: start + count * step - 0.5, label, integer: true, grid: false});
        const chart = clcoll.chart(parent, {
            width: wantedWidth, height, caption,
            x: axis(xLabel, xStart, xStep, columns),
            y: {...axis(yLabel, yStart, yStep, rows), down: true},
            legend: [...categories ?? [], ...[...seen].map((kind) => ({name: absentName, ...special[kind]}))],
            hover: (x, y) => describe(...cellAt(x, y)),
            onPick: options.onPick && ((x, y) => options.onPick(...cellAt(x, y))),
        });
        const {width} = chart, pixels = pixelsOf(columns, rows, width, height, colorOf);
        chart.figure.classList.add("image");
        if (rgb) chart.legend.prepend(element("span", {}, "in the picture's own colours"));
        else if (!categories && range.min <= range.max) chart.legend.prepend(scaleLegend(valueLabel, range));
        if (!categories && pixels.width * pixels.height < columns * rows)
            chart.legend.append(element("span", {}, "cells that share a pixel show their mean"));

        const cells = element("canvas", {width: pixels.width, height: pixels.height});
        cells.getContext("2d").putImageData(pixels, 0, 0);
        const pen = chart.context;
        pen.imageSmoothingEnabled = false;
        pen.drawImage(cells, 0, 0, width, height);

        // A lone NaN among many small cells must still catch the eye.
        if (width / columns < 4 && (seen.has("nan") || seen.has("infinite"))) {
            const flawed = [...values.keys()].filter((i) => ["nan", "infinite"].includes(specialAt(i)));
            for (const i of flawed.length <= 100 ? flawed : []) {
                const x = (i % columns + 0.5) * width / columns, y = (Math.floor(i / columns) + 0.5) * height / rows;
                pen.fillStyle = special[specialAt(i)].color;
                pen.fillRect(x - 3, y - 3, 6, 6);
            }
        }

        chart.outline = (column, row, color = "#e8001c") => {
            const w = width / columns, h = height / rows, grow = Math.max(0, 8 - Math.min(w, h)) / 2;
            for (const [stroke, thickness] of [["white", 4], [color, 2]]) {
                pen.strokeStyle = stroke;
                pen.lineWidth = thickness;
                pen.strokeRect(column * w - grow, row * h - grow, w + 2 * grow, h + 2 * grow);
            }
        };
        return chart;
    };

    clcoll.register("image", (section, parent) => clcoll.image(parent, section));
}
