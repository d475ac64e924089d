// Labelled axes around a canvas: the frame of every picture.
"use strict";
{
    const {element, format} = clcoll;

    const shape = (tag, attributes, ...children) => {
        const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
        for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
        made.append(...children);
        return made;
    };

    /** About `wanted` round values on the axis, as {at, text}. */
    const ticksOf = ({min, max, integer, ticks, describe}, wanted) => {
        if (ticks) return ticks;
        const rough = (max / 2 - min / 2) / (wanted / 2);
        const power = 10 ** Math.floor(Math.log10(rough));
        const step = Math.max([1, 2, 5, 10].find((m) => m * power >= rough) * power, integer ? 1 : 0);
        const first = Math.ceil(min / step);
        const digits = Math.min(17, 2 + Math.ceil(Math.log10(Math.max(-min, max, step) / step)));
        const found = [];
        for (let k = 0; k <= 2 * wanted && (first + k) * step <= max + step * 1e-9; ++k) {
            const at = (first + k) * step + 0;
            found.push({at, text: describe ? describe(at) : format(at, digits)});
        }
        return found;
    };

    const widened = (axis) => {
        if (!(axis.min <= axis.max)) return {...axis, min: 0, max: 1};
        if (axis.min < axis.max) return axis;
        const margin = axis.integer ? Math.max(1, Math.abs(axis.min) * 1e-9) : Math.abs(axis.min) / 10 || 1;
        return {...axis, min: axis.min - margin, max: axis.max + margin};
    };

    /** The least and greatest finite values in some lists of numbers, as {min, max}. */
    clcoll.extent = (...lists) => {
        let min = Infinity, max = -Infinity;
        for (const list of lists) {
            for (const value of list) {
                if (!Number.isFinite(value)) continue;
                if (value < min) min = value;
                if (value > max) max = value;
            }
        }
        return {min, max};
    };

    /**
     * Appends a figure with empty axes.
     *
     *   x, y            {min, max, label}, and optionally: `integer`, for whole ticks only; `ticks`, as [{at, text}];
     *                   `describe(at)`, a tick's text; `grid: false`; and on y `down`, to put min at the top
     *   width, height   of the area inside the axes, in CSS pixels; a narrow parent gets less width
     *   caption, legend a heading, and [{name, color}]
     *   hover(x, y)     the text to show while the pointer is at these values
     *   onPick(x, y)    called on a click
     *
     * Returns {figure, canvas, context, width, height, x, y, valuesAt, legend, readout}: `x(value)` and `y(value)` are
     * pixels of `context`, `valuesAt(event)` is the reverse for a pointer, and the last two are elements.
     */
    clcoll.chart = (parent, {x, y, width = 480, height = 220, caption, legend = [], hover, onPick}) => {
        x = widened(x);
        y = widened(y);
        // Halved, since the span of two finite numbers may not be finite.
        const share = (axis, value) => (value / 2 - axis.min / 2) / (axis.max / 2 - axis.min / 2);
        const toX = (value) => share(x, value) * width;
        const toY = (value) => (y.down ? share(y, value) : 1 - share(y, value)) * height;
        const longest = (ticks) => Math.max(1, ...ticks.map((tick) => tick.text.length));
        const yTicks = ticksOf(y, Math.max(2, height / 36));
        const xLetters = longest(ticksOf(x, 5)), left = 30 + 7 * longest(yTicks);
        const room = parseFloat(getComputedStyle(parent).width) || Infinity;
        width = Math.min(width, Math.max(100, Math.floor(room - left - 16 - 3.5 * xLetters)));
        const xTicks = ticksOf(x, Math.max(2, width / Math.max(50, 7 * xLetters + 16)));
        const top = 8, right = 8 + 3.5 * longest(xTicks), bottom = top + height;

        const svg = shape("svg", {width: left + width + right, height: bottom + 42});
        for (const {at, text} of xTicks) {
            const p = left + toX(at);
            if (x.grid !== false) svg.append(shape("line", {class: "grid", x1: p, x2: p, y1: top, y2: bottom}));
            svg.append(shape("line", {x1: p, x2: p, y1: bottom, y2: bottom + 4}),
                shape("text", {class: "x-tick", x: p, y: bottom + 17, "text-anchor": "middle"}, text));
        }
        for (const {at, text} of yTicks) {
            const p = top + toY(at);
            if (y.grid !== false) svg.append(shape("line", {class: "grid", x1: left, x2: left + width, y1: p, y2: p}));
            svg.append(shape("line", {x1: left - 4, x2: left, y1: p, y2: p}),
                shape("text", {class: "y-tick", x: left - 7, y: p + 4, "text-anchor": "end"}, text));
        }
        const label = {class: "axis-label", "text-anchor": "middle"};
        svg.append(shape("rect", {x: left - 0.5, y: top - 0.5, width: width + 1, height: height + 1}),
            shape("text", {...label, x: left + width / 2, y: bottom + 36}, x.label ?? ""),
            shape("text", {...label, transform: `translate(13 ${top + height / 2}) rotate(-90)`}, y.label ?? ""));

        const density = window.devicePixelRatio;
        const canvas = element("canvas", {width: Math.round(width * density), height: Math.round(height * density)});
        Object.assign(canvas.style, {left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px`});
        const context = canvas.getContext("2d");
        context.scale(density, density);

        const figure = parent.appendChild(element("figure"));
        figure.style.width = `${Math.max(left + width + right, 300)}px`;
        if (caption) figure.append(element("figcaption", {}, caption));
        figure.append(element("div", {class: "frame"}, svg, canvas));
        const entries = clcoll.legend(figure, legend);
        const readout = figure.appendChild(element("div", {class: "readout"}));

        const valuesAt = (event) => {
            const box = canvas.getBoundingClientRect();
            const across = (event.clientX - box.left) / width, down = (event.clientY - box.top) / height;
            const between = (axis, part) => axis.min * (1 - part) + axis.max * part;
            return [between(x, across), between(y, y.down ? down : 1 - down)];
        };
        if (hover) {
            canvas.addEventListener("mousemove", (event) => { readout.textContent = hover(...valuesAt(event)) ?? ""; });
            canvas.addEventListener("mouseleave", () => { readout.textContent = ""; });
        }
        if (onPick) {
            canvas.style.cursor = "pointer";
            canvas.addEventListener("click", (event) => onPick(...valuesAt(event)));
        }
        return {figure, canvas, context, width, height, x: toX, y: toY, valuesAt, legend: entries, readout};
    };

    /** Draws a line down a chart at `x`, which the legend calls `name`, unless that is off its axis. */
    clcoll.markAt = (chart, x, name, color = "#e8001c") => {
        if (chart.x(x) < 0 || chart.x(x) > chart.width) return;
        chart.context.fillStyle = color;
        chart.context.fillRect(chart.x(x) - 0.5, 0, 1, chart.height);
        chart.legend.append(...clcoll.legend(element("div"), [{name, color}]).children);
    };
}
