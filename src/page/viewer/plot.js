// Line plots and histograms.
"use strict";
{
    const {format, numbers, extent, colors} = clcoll;
    const notFinite = "#d6008f";

    const padded = ({min, max}) => {
        const margin = max / 25 - min / 25;
        return Number.isFinite(min - margin) && Number.isFinite(max + margin)
            ? {min: min - margin, max: max + margin} : {min, max};
    };

    const drawSeries = (chart, {x, y, low, high, color, points}) => {
        const pen = chart.context;
        pen.strokeStyle = pen.fillStyle = color;
        if (low) {
            const width = Math.max(1, chart.width / x.length);
            pen.fillStyle = color + "55";
            x.forEach((at, i) => pen.fillRect(chart.x(at) - width / 2, chart.y(high[i]), width,
                chart.y(low[i]) - chart.y(high[i])));
            pen.fillStyle = color;
        }
        const finite = (i) => Number.isFinite(y[i]);
        const few = x.length * 6 <= chart.width;
        pen.lineWidth = few ? 1.5 : 1;
        pen.beginPath();
        for (let i = 0; i < y.length; ++i) {
            if (!finite(i)) continue;
            const px = chart.x(x[i]), py = chart.y(y[i]);
            if (!points) pen[finite(i - 1) ? "lineTo" : "moveTo"](px, py);
            const radius = few ? 2.5 : 1;
            if (points || few || !(finite(i - 1) || finite(i + 1)))
                pen.fillRect(px - radius, py - radius, 2 * radius, 2 * radius);
        }
        pen.stroke();
    };

    /**
     * Appends a plot, and returns its chart.
     *
     *   series           [{name, y}], each optionally with: `x`, by default 0, 1, ...; `color`, as #rrggbb; `points`,
     *                    to leave them unjoined; `low`, `high` and `bandName`, for a band around the line; and `marks`,
     *                    the x of each NaN or infinity, by default those of y
     *   xLabel, yLabel
     *   yRange           {min, max}, to keep the scale while the data changes
     *   width, height, caption, onPick   as for a chart
     */
    clcoll.plot = (parent, {series, xLabel = "index", yLabel = "value", yRange, ...rest}) => {
        series = series.map((one, position) => {
            const y = numbers(one.y);
            const x = one.x ? numbers(one.x) : Float64Array.from(y, (_, i) => i);
            return {...one, x, y, name: one.name ?? yLabel, color: one.color ?? colors[position % colors.length],
                    low: one.low && numbers(one.low), high: one.high && numbers(one.high),
                    marks: one.marks ? numbers(one.marks) : x.filter((_, i) => !Number.isFinite(y[i]))};
        });
        const legend = series.flatMap(({name, color, low, bandName = "least to greatest"}) =>
            low ? [{name, color}, {name: bandName, color: color + "55"}] : [{name, color}]);
        if (series.some((one) => one.marks.length))
            legend.push({name: "NaN or infinite (marked along the top)", color: notFinite});

        const hover = (at) => series.filter((one) => one.x.length).map(({name, x, y, low, high}) => {
            const i = x.reduce((best, value, k) => Math.abs(value - at) < Math.abs(x[best] - at) ? k : best, 0);
            const band = low ? ` (${format(low[i])} to ${format(high[i])})` : "";
            return `${xLabel} ${format(x[i])}: ${name} = ${format(y[i])}${band}`;
        }).join("; ");
        const whole = (key) => series.every((one) => one[key].every((v) => Number.isInteger(v) || Number.isNaN(v)));
        const values = yRange ?? extent(...series.flatMap((one) => [one.y, one.low ?? [], one.high ?? []]));
        const chart = clcoll.chart(parent, {
            ...rest, legend, hover,
            x: {...padded(extent(...series.map((one) => one.x))), label: xLabel, integer: whole("x")},
            y: {...padded(values), label: yLabel, integer: !yRange && whole("y")},
        });
        chart.figure.classList.add("plot");
        for (const one of series) drawSeries(chart, one);
        chart.context.fillStyle = notFinite;
        for (const one of series) one.marks.forEach((at) => chart.context.fillRect(chart.x(at) - 1, 0, 2, 8));
        return chart;
    };

    /** Counts the finite `values` in equal bins, as the {min, max, counts, integer} of a histogram. */
    clcoll.bins = (values, most = 48) => {
        values = numbers(values).filter(Number.isFinite);
        if (!values.length) return {min: 0, max: 1, counts: []};
        let {min, max} = extent(values);
        // Bins of whole numbers must each span equally many.
        const integer = values.every(Number.isSafeInteger);
        let size = min < max ? most : 1;
        if (integer) {
            const span = Math.ceil((max - min + 1) / most);
            size = Math.ceil((max - min + 1) / span);
            min -= 0.5;
            max = min + size * span;
        }
        const counts = new Array(size).fill(0);
        for (const value of values)
            ++counts[Math.min(size - 1, Math.floor((value / 2 - min / 2) / (max / 2 - min / 2) * size) || 0)];
        return {min, max, counts, integer};
    };

    /**
     * Appends a histogram, and returns its chart. It takes either `values`, or the `counts` of equal bins from `min`
     * to `max`, with `integer` if their edges lie halfway between whole numbers. Also xLabel, yLabel, `name` for the
     * legend, and a chart's width, height and caption.
     */
    clcoll.histogram = (parent, {values, xLabel = "value", yLabel = "how many", name, ...rest}) => {
        const {min, max, integer, counts: given} = values ? clcoll.bins(values) : rest;
        const counts = numbers(given);
        const edge = (bin) => min * (1 - bin / counts.length) + max * (bin / counts.length);
        const hover = (at) => {
            const bin = min < max ? Math.floor((at / 2 - min / 2) / (max / 2 - min / 2) * counts.length) : 0;
            if (!(bin in counts)) return "";
            const [from, to] = integer ? [Math.round(edge(bin) + 0.5), Math.round(edge(bin + 1) - 0.5)]
                                       : [edge(bin), edge(bin + 1)];
            return `${xLabel} ${format(from)}${from === to ? "" : ` to ${format(to)}`}: ${format(counts[bin])}`;
        };
        const chart = clcoll.chart(parent, {
            width: 320, ...rest, hover,
            legend: [{name: name ?? "how many values lie in each range", color: colors[0]}],
            x: {...padded({min, max}), label: xLabel, integer},
            y: {min: 0, max: Math.max(1, ...counts) * 1.05, label: yLabel, integer: true},
        });
        chart.figure.classList.add("histogram");
        chart.context.fillStyle = colors[0];
        counts.forEach((count, bin) => {
            const left = chart.x(edge(bin)), right = chart.x(edge(bin + 1));
            // A lone outlier must not vanish beside a million others.
            const height = count && Math.max(2, chart.height - chart.y(count));
            const width = left === right ? 12 : Math.max(1, right - left - 1);
            chart.context.fillRect((left + right - width) / 2, chart.height - height, width, height);
        });
        return chart;
    };

    clcoll.register("plot", (section, parent) => clcoll.plot(parent, section));
    clcoll.register("histogram", (section, parent) => clcoll.histogram(parent, section));
}
