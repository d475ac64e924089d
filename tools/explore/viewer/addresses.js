// One access as address by work-item, for local and global memory alike.
"use strict";
{
    const {format} = clcoll;
    const {colors} = explore;

    /** The axis of a buffer's addresses, which counts in its smallest access. */
    explore.addressAxis = (launch, {space, buffer}) => {
        const unit = Math.min(...launch.sites.filter((site) => site.space === space && site.buffer === buffer)
                                             .map((site) => site.size));
        return {unit, integer: true, label: `address: ${buffer}[…], in elements of ${clcoll.count(unit, "byte")}`};
    };

    /** `costOf(k)` is a few lines on the k-th warp that takes part, if it is slow, and `slowName` explains them. */
    explore.drawAccess = (parent, view, step, {costOf, slowName, width}) => {
        const {kind, line, buffer} = step.at;
        const warps = explore.warpsOf(view, step), lanes = warps.flatMap((warp) => warp.lanes);
        const racing = new Set(step.racing);
        const {unit, ...axis} = explore.addressAxis(view.launch, step.at);
        const {min, max} = clcoll.extent(lanes.map((lane) => lane.value / unit));
        const margin = Math.max(0.5, (max - min) / 20);
        const [first, last] = [warps[0].warp, warps.at(-1).warp];
        // At the starts of warps, or at the quarters of a lone one.
        const items = (last - first + 1) * view.warp;
        const tick = first === last ? Math.ceil(items / 4) : view.warp * Math.ceil((last - first + 1) / 8);

        const legend = [{name: `one work-item's ${kind}`, color: colors[kind]}];
        if (warps.some((_, k) => costOf(k))) legend.push({name: slowName, color: colors.slow});
        if (racing.size) legend.push({name: "underlined: takes part in a race", color: colors.race});
        const chart = clcoll.chart(parent, {
            width, height: 170, legend,
            caption: `Step ${step.index}${explore.ifLater(view, step.index)}: the ${kind} of ${buffer} at line ${line}`,
            x: {min: first * view.warp - 0.5 - items / 60, max: (last + 1) * view.warp - 0.5 + items / 60,
                label: `work-item, in warps of ${view.warp}`,
                ticks: Array.from({length: Math.ceil(items / tick)}, (_, k) => first * view.warp + k * tick)
                    .map((item) => ({at: item - 0.5, text: format(item)}))},
            y: {...axis, label: `${step.at.buffer}[…]`, min: min - margin, max: max + 5 * margin, grid: false},
            hover: (x) => {
                const lane = lanes.find(({item}) => item === Math.round(x));
                return lane && `work-item ${explore.position(lane.item, view.launch.local)}: ` +
                    `${step.at.buffer}[${format(lane.value / unit)}]`;
            },
        });
        chart.figure.classList.add("access");

        const pen = chart.context;
        pen.font = "11px system-ui";
        pen.textAlign = "center";
        warps.forEach(({warp}, k) => {
            if (!costOf(k)) return;
            const left = chart.x(warp * view.warp - 0.5), right = chart.x((warp + 1) * view.warp - 0.5);
            pen.fillStyle = colors.slow;
            pen.fillRect(left + 0.5, 0, right - left - 1, chart.height);
            pen.fillStyle = colors.barrier;
            if (costOf(k).every((text) => pen.measureText(text).width < right - left))
                costOf(k).forEach((text, row) => pen.fillText(text, (left + right) / 2, 12 * (row + 1)));
        });
        if (lanes.some(({item}) => item === view.item))
            clcoll.markAt(chart, view.item, `work-item ${view.item}`, colors.chosen);
        const size = Math.max(2, Math.min(6, chart.x(1) - chart.x(0)));
        for (const {item, value} of lanes) {
            const left = chart.x(item) - size / 2, top = chart.y(value / unit) - size / 2;
            pen.fillStyle = colors[kind];
            pen.fillRect(left, top, size, size);
            pen.fillStyle = colors.race;
            if (racing.has(item)) pen.fillRect(left, top + size + 2, size, 3);
        }
    };
}
