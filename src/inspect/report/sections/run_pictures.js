// The pictures of one run of a watch: over its elements, and over its steps.
"use strict";
{
    const {element, extent} = clcoll;

    const mostCells = 1 << 21;

    /** An image of values at scattered `xs` and `ys`, or nothing if that would be mostly empty and huge. */
    const scatterImage = (parent, {xs, ys, values, xRange, yRange, xStep, yStep, chosen, onPick, ...rest}) => {
        const columns = Math.floor((xRange.max - xRange.min) / xStep) + 1;
        const rows = Math.floor((yRange.max - yRange.min) / yStep) + 1;
        if (!(rows * columns <= mostCells)) return undefined;
        const cellOf = (x, y) => [(x - xRange.min) / xStep, (y - yRange.min) / yStep];
        const cells = new Float64Array(rows * columns),
            present = new Uint8Array(rows * columns),
            owners = new Map();
        values.forEach((value, k) => {
            const [column, row] = cellOf(xs[k], ys[k]),
                cell = row * columns + column;
            cells[cell] = value;
            present[cell] = 1;
            owners.set(cell, k);
        });
        const chart = clcoll.image(parent, {
            ...rest,
            columns,
            rows,
            values: cells,
            present,
            absentName: "did not reach the watch",
            xStep,
            yStep,
            xStart: xRange.min,
            yStart: yRange.min,
            onPick:
                onPick &&
                ((column, row) => owners.has(row * columns + column) && onPick(owners.get(row * columns + column))),
        });
        if (chosen) {
            chart.outline(...cellOf(chosen.x, chosen.y));
            chart.legend.append(...clcoll.legend(element("div"), [{name: chosen.name, color: "#e8001c"}]).children);
        }
        return chart;
    };

    /** A sample may skip the run's first NaN or infinity, whose element is known all the same. */
    const markSkippedFlaw = (chart, run, isImage) => {
        const index = run.firstNotFinite,
            e = run.elements.indexOf(index);
        if (index < 0 || (e >= 0 && !run.ofElement(e).values.every(Number.isFinite))) return;
        const within = (at, size) => Math.max(3, Math.min(size - 3, at));
        const x = within(chart.x(isImage ? index % run.columns : index), chart.width);
        const y = isImage ? within(chart.y(Math.floor(index / run.columns)), chart.height) : 3;
        const entry = {name: "the first NaN or infinity, which is not in the sample", color: "#d6008f"};
        chart.context.fillStyle = entry.color;
        chart.context.fillRect(x - 3, y - 3, 6, 6);
        chart.legend.append(...clcoll.legend(element("div"), [entry]).children);
    };

    const nearest = (list, x) =>
        list.reduce((best, value, k) => (Math.abs(value - x) < Math.abs(list[best] - x) ? k : best), 0);

    /** The values at one step. `chosen` and `choose` are for a run that has several steps. */
    report.drawOverElements = (parent, run, name, step, chosen, choose) => {
        const {at, values} = run.ofStep(step);
        const {columns, stride} = run;
        const caption = `Each ${run.noun}` + (run.steps.length ? `, at ${run.stepName(step)}` : "");
        const indices = at.map((e) => run.elements[e]);
        const onPick = choose && ((k) => choose(at[k]));
        const rowOf = (index) => Math.floor(index / columns);
        const image =
            columns &&
            scatterImage(parent, {
                xs: indices.map((index) => index % columns),
                ys: indices.map(rowOf),
                values,
                xStep: stride,
                yStep: stride,
                xRange: {min: 0, max: columns - 1},
                yRange: {min: Math.ceil(rowOf(run.first) / stride) * stride, max: rowOf(run.first + run.count - 1)},
                chosen: choose && {
                    x: run.elements[chosen] % columns,
                    y: rowOf(run.elements[chosen]),
                    name: "the chosen element",
                },
                valueLabel: name,
                caption,
                onPick,
                size: 420,
            });
        const hasGaps = indices.some((index, k) => k > 0 && index - indices[k - 1] !== stride);
        const chart =
            image ||
            clcoll.plot(parent, {
                series: [{name, x: indices, y: values, points: hasGaps}],
                xLabel: run.noun,
                yLabel: name,
                caption,
                width: choose ? 480 : 560,
                onPick: onPick && ((x) => onPick(nearest(indices, x))),
            });
        if (!image && choose) clcoll.markAt(chart, run.elements[chosen], `the chosen ${run.noun}`);
        markSkippedFlaw(chart, run, Boolean(image));
        chart.figure.classList.add("over-elements");
    };

    /** Says where the steps `at` of element `e` end, if others go on, and whether the chosen one is among them. */
    const describeAbsence = (run, e, at, chosen) => {
        const last = at.at(-1), isSampled = run.stepStride > 1;
        const end = run.isCutShort && e === run.elements.length - 1
            ? `The sample ends after ${run.stepName(last)}.`
            : `This element's loop has ended, or no longer reaches the watch, after ${run.stepName(last)}` +
              (isSampled ? " of the steps that are sampled." : ".");
        return [last < run.stepCount - 1 && end, !at.includes(chosen) && `It has no value at ${run.stepName(chosen)}.`]
            .filter(Boolean).join(" ");
    };

    /** The values of one element, on a scale of their own. */
    report.drawOverSteps = (parent, run, name, e, chosen, choose) => {
        const {at, values} = run.ofElement(e);
        const {steps, axisNames} = run;
        const caption = `Each step, at ${run.elementName(e)}`;
        const along = (axis) => at.map((s) => steps[axis][s]);
        const stride = (axis) => (axis < run.loops ? run.stepStride : 1);
        if (steps.length === 2) {
            scatterImage(parent, {
                xs: along(1),
                ys: along(0),
                values,
                xRange: extent(steps[1]),
                yRange: extent(steps[0]),
                xStep: stride(1),
                yStep: stride(0),
                xLabel: axisNames[1],
                yLabel: axisNames[0],
                valueLabel: name,
                caption,
                size: 270,
                chosen: {x: steps[1][chosen], y: steps[0][chosen], name: "the chosen step"},
                onPick: (k) => choose(at[k]),
            })?.figure.classList.add("over-steps");
        }
        const x = steps.length === 1 ? along(0) : at;
        const chart = clcoll.plot(parent, {
            series: [{name, x, y: values}],
            xLabel: steps.length === 1 ? axisNames[0] : "steps, in the order that they ran",
            yLabel: name,
            caption,
            width: 400,
            onPick: (to) => choose(at[nearest(x, to)]),
        });
        clcoll.markAt(chart, steps.length === 1 ? steps[0][chosen] : chosen, "the chosen step");
        chart.figure.classList.add("over-steps");
        const absence = describeAbsence(run, e, at, chosen);
        if (absence) clcoll.note(chart.figure, absence).classList.add("absence");
    };
}
