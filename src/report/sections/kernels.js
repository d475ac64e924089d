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
    clcoll.note(parent, "GB/s counts each input once, and outputs only for a map or scan. It leaves out what a " +
        "parallel_for or a compaction writes.");
    const lines = [...table.tBodies[0].rows];
    const view = parent.appendChild(element("div", {class: "beside"}));

    const show = (chosen) => {
        const {title, kernel, plan, excerpt} = uses[chosen];
        lines.forEach((line, k) => line.classList.toggle("chosen", k === chosen));
        const left = element("div", {class: "plan"}, element("h3", {}, `Plan of ${title}`));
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
        const text = sources[kernel];
        if (text === undefined)
            return clcoll.note(right, "Left out, to keep the page small. CLCOLL_SHOW_KERNELS=1 prints it.");
        // What comes of the user's lambdas follows the macros and types that all kernels have.
        const own = text.split("\n").findIndex((line) => /^INLINE \w+ (compute|body|test_and_compute)\(/.test(line));
        clcoll.source(right, {text, chosen: own < 0 ? undefined : own + 1});
    };
    lines.forEach((line, k) => {
        line.tabIndex = 0;
        line.addEventListener("click", () => show(k));
        line.addEventListener("keydown", (event) => {
            if (event.key === "Enter") show(k);
        });
    });
    show(0);
});
