// Reads a recorded group's steps, for the panels that draw them.
//
// A panel is a function (parent, view) that returns its redraw function, or nothing if the launch has nothing for it.
// The view has the `launch`, `warp` and `banks`; the chosen `group`, `step`, `line` and `item`; and, to change them,
// `choose({group, step, item, notice})` and `chooseAmong(sites)`. The item is undefined until the reader chooses one.
"use strict";
const explore = {};
{
    explore.colors = {read: "#0072b2", write: "#009e73", atomic: "#8e5bc0", race: "#e8001c", slow: "#ffe7b3",
                      barrier: "#1c2430", chosen: "#1c2430", faint: "#c3cad4"};

    /** A step's work-items, each with its byte address or its arm, as [{item, value}]. */
    explore.lanesOf = (step) => {
        const lanes = [];
        for (let at = 0; at < step.runs.length; at += 4) {
            const [first, count, value, stride] = step.runs.slice(at, at + 4);
            for (let k = 0; k < count; ++k) lanes.push({item: first + k, value: value + k * stride});
        }
        return lanes;
    };

    /** The warps that take part, as [{warp, lanes}], in the order of the step's lists of costs. */
    explore.warpsOf = (view, step) => {
        const warps = [];
        for (const lane of explore.lanesOf(step)) {
            const warp = Math.floor(lane.item / view.warp);
            if (warps.at(-1)?.warp !== warp) warps.push({warp, lanes: []});
            warps.at(-1).lanes.push(lane);
        }
        return warps;
    };

    /**
     * Gives each step its `index`, its site as `at`, and as `phase` the number of barriers before it. A branch gets
     * `ofLine`, which tells it from others on its line.
     */
    explore.link = (launch) => {
        launch.sites.forEach((site, index) => { site.index = index; });
        const branches = launch.sites.filter((site) => site.kind === "branch");
        for (const site of branches) {
            // A macro puts all its branches on one line.
            const orders = [...new Set(branches.filter(({line}) => line === site.line).map(({order}) => order))];
            const before = orders.filter((order) => order < site.order).length;
            site.ofLine = orders.length > 1 ? ` (${before + 1} of ${orders.length})` : "";
        }
        launch.groupCounts = launch.global.map((size, axis) => Math.ceil(size / launch.local[axis]));
        launch.groupSize = launch.local.reduce((a, b) => a * b);
        for (const group of launch.groups) {
            let phase = 0;
            group.steps.forEach((step, index) => {
                Object.assign(step, {index, at: launch.sites[step.site], phase});
                if (step.at.kind === "barrier") ++phase;
            });
        }
    };

    /** The last of `steps` that is not after the chosen one, or else the first. */
    explore.latest = (view, steps) => steps.findLast((step) => step.index <= view.step) ?? steps[0];

    /** What a caption adds when `latest` had to fall back on a step that is still to come. */
    explore.ifLater = (view, index) => index > view.step ? " (after the chosen step)" : "";

    /** At most `count` of `list`, around `middle`. */
    explore.around = (list, middle, count) => {
        const first = Math.max(0, Math.min(list.length - count, list.indexOf(middle) - Math.floor(count / 2)));
        return list.slice(first, first + count);
    };

    /** The branches that a site is nested in, from the innermost. */
    explore.ancestors = (launch, site) => {
        const found = [];
        for (let at = launch.sites[site.parent]; at; at = launch.sites[at.parent]) found.push(at);
        return found;
    };

    /** "5", or "5 (x 1, y 2)" where there are several dimensions. */
    explore.position = (index, sizes) => {
        let rest = index;
        const parts = sizes.map((size, axis) => {
            const part = rest % size;
            rest = Math.floor(rest / size);
            return `${"xyz"[axis]} ${part}`;
        });
        return sizes.length > 1 ? `${index} (${parts.join(", ")})` : String(index);
    };

    /** The launch's accesses to one kind of memory, summed by line, buffer and kind. */
    explore.accessTotals = (launch, space) => {
        const rows = new Map();
        for (const site of launch.sites.filter((one) => one.space === space)) {
            const {line, kind, buffer} = site;
            const key = `${line} ${kind} ${buffer}`;
            if (!rows.has(key)) rows.set(key, {line, kind, buffer, sites: []});
            const row = rows.get(key);
            row.sites.push(site);
            for (const name of ["warps", "conflicts", "racing", "sectors", "neededSectors"])
                row[name] = (row[name] ?? 0) + (site[name] ?? 0);
            row.worstWays = Math.max(row.worstWays ?? 0, site.worstWays ?? 0);
        }
        return [...rows.values()].sort((a, b) => a.line - b.line);
    };

    /** A table whose rows are {sites, cells}. Choosing one goes to the next step at one of its sites. */
    explore.siteTable = (parent, view, columns, rows) => {
        const table = clcoll.table(parent.appendChild(clcoll.element("div", {class: "totals"})),
                                   {columns, rows: rows.map((row) => row.cells)});
        const lines = [...table.tBodies[0].rows];
        lines.forEach((tr, k) => clcoll.choosable(tr, () => view.chooseAmong(rows[k].sites)));
        return () => lines.forEach((tr, k) =>
            tr.classList.toggle("chosen", rows[k].sites.includes(view.group.steps[view.step]?.at)));
    };

    /** "work-item 3", or "work-items 0 to 14, 16, 18". */
    explore.itemList = (items) => {
        const runs = [];
        for (const item of items) {
            if (runs.at(-1)?.at(-1) === item - 1) runs.at(-1).push(item);
            else runs.push([item]);
        }
        const parts = runs.flatMap((run) => run.length > 2 ? [`${run[0]} to ${run.at(-1)}`] : run);
        return items.length ? `work-item${items.length > 1 ? "s" : ""} ${parts.join(", ")}` : "no work-item";
    };

    /** A number that stands out unless it is 0. */
    explore.flagged = (count, kind) => clcoll.element("span", {class: count ? kind : ""}, clcoll.format(count));
}
