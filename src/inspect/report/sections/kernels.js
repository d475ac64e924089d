// The kernels that ran, and the plan of the chosen one beside its source.
"use strict";
clcoll.register("kernels", ({uses, sources, count}, parent) => {
    const {element, format} = clcoll;
    if (!uses.length) return clcoll.note(parent, "No kernel was launched while the report was open.");
    clcoll.note(
        parent,
        "Each kernel, with the line that launched it, the slowest first. Click one to see what was fused into it." +
            (count > uses.length ? ` These are ${format(uses.length)} of ${format(count)}.` : ""),
    );
    const table = clcoll.table(parent.appendChild(element("div", {class: "kernel-list"})), {
        columns: ["kernel", "launched at", "launches", "total time (ms)", "GB/s"],
        rows: uses.map(({title, origin, launches, microseconds, rate}) => [
            title,
            report.shortPlace(origin),
            launches,
            format(microseconds / 1000, 3),
            rate ? format(rate, 3) : "",
        ]),
    });
    clcoll.note(parent, "GB/s counts each input once, the outputs of a map or scan, and an element for each position " +
        "of an array that a parallel_for stores to. It is left out where the bytes are not known, as for a " +
        "compaction or a sort.");
    const choices = clcoll.choicesOf(parent);
    const lines = [...table.tBodies[0].rows];
    const view = parent.appendChild(element("div", {class: "beside"}));

    const show = (chosen) => {
        const {title, origin, kernel, plan, excerpt, launches} = uses[chosen];
        Object.assign(choices, {title, origin});
        lines.forEach((line, k) => line.classList.toggle("chosen", k === chosen));
        const left = element("div", {class: "plan"},
            element("h3", {}, `Plan of ${title}${launches > 1 ? ", at its first launch" : ""}`));
        const right = element("div", {class: "kernel-source"}, element("h3", {}, "Its OpenCL C"));
        view.replaceChildren(left, right);
        const steps = plan.split("\n");
        if (!plan) clcoll.note(left, "This kernel was written by hand, so nothing is fused into it.");
        else
            left.append(
                element("ol", {}, ...steps.slice(0, -1).map((step) => element("li", {}, step))),
                element("p", {}, steps.at(-1)),
            );
        if (excerpt) report.excerpt(left, "Launched", excerpt, true);
        report.kernelSource(right, sources[kernel]);
    };
    lines.forEach((line, k) => clcoll.choosable(line, () => show(k)));
    // The list is in order of time, which another run may change.
    show(Math.max(0, uses.findIndex(({title, origin}) => title === choices.title && origin === choices.origin)));
});
