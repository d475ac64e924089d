// Branches: which way each work-item of each warp goes, nested as the code nests.
"use strict";
{
    const {element, format} = clcoll;
    const mostRows = 10, absent = "#eceef1";
    const armColor = (arm) => ["#0072b2", "#cc79a7", "#009e73", "#d55e00", "#56b4e9", "#7a6a00", "#555555"][arm % 7];

    /** Such as "else ↳ if, line 7", indented by its depth. */
    const nameOf = (launch, site) => {
        const around = explore.ancestors(launch, site), [parent] = around;
        const arm = !parent || parent.form === "loop" ? "" : parent.arms[site.parentArm];
        const name = element("span", {class: "branch", "data-depth": around.length},
            parent ? element("span", {class: "arm"}, `↳ ${arm && arm + ": "}`) : "",
            `${site.form}, line ${site.line}${site.ofLine}`);
        name.style.paddingLeft = `${Math.max(0, around.length - 1) * 14}px`;
        return name;
    };

    const inCodeOrder = (launch, parent = -1) => launch.sites
        .filter((site) => site.kind === "branch" && site.parent === parent)
        .sort((a, b) => a.parentArm - b.parentArm || a.index - b.index)
        .flatMap((site) => [site, ...inCodeOrder(launch, site.index)]);

    const warpCell = (view, site, warp, readout, lanes = []) => {
        const fills = new Array(Math.min(view.warp, view.launch.groupSize - warp * view.warp)).fill(absent);
        const counts = site.arms.map(() => 0);
        for (const {item, value} of lanes) {
            fills[item % view.warp] = armColor(value);
            ++counts[value];
        }
        const bar = element("div", {class: "lanes"});
        bar.style.background = `linear-gradient(to right, ${fills.map((fill, k) =>
            `${fill} ${100 * k / fills.length}% ${100 * (k + 1) / fills.length}%`)})`;
        const describe = ({clientX}) => {
            const {left, width} = bar.getBoundingClientRect();
            const stripe = Math.max(0, Math.min(fills.length - 1, Math.floor((clientX - left) / width * fills.length)));
            const item = warp * view.warp + stripe, arm = site.arms[lanes.find((lane) => lane.item === item)?.value];
            const takers = (k) => explore.itemList(lanes.filter(({value}) => value === k).map((lane) => lane.item));
            return `Work-item ${explore.position(item, view.launch.local)}: ${arm ?? "not here"}. ` +
                `In warp ${warp}, ${site.arms.map((name, k) => `${name}: ${takers(k)}`).join("; ")}.`;
        };
        return element("td", {class: counts.filter(Boolean).length > 1 ? "warp diverged" : "warp",
                              onmousemove: (event) => { readout.textContent = describe(event); },
                              onmouseleave: () => { readout.textContent = ""; }},
                       bar, lanes.length ? counts.join(" / ") : "–");
    };

    const drawRuns = (parent, view, steps) => {
        const {launch} = view;
        const rows = explore.around(steps, explore.latest(view, steps), mostRows);
        const warps = Array.from({length: Math.ceil(launch.groupSize / view.warp)}, (_, warp) => warp);
        const part = rows.length < steps.length ? ` (${rows.length} of ${format(steps.length)}, around the step)` : "";
        parent.append(element("figcaption", {}, `Each time that a branch runs${part}`));
        const heading = element("tr", {}, ...["step", "branch", ...warps.map((warp) => `warp ${warp}`)]
            .map((text) => element("th", {}, text)));
        const readout = element("div", {class: "readout"});
        parent.append(element("div", {class: "wide"}, element("table", {class: "runs"}, element("thead", {}, heading),
            element("tbody", {}, ...rows.map((step) => {
                const lanes = new Map(explore.warpsOf(view, step).map((one) => [one.warp, one.lanes]));
                const row = element("tr", {class: step.index === view.step ? "chosen" : "", "data-line": step.at.line},
                    element("td", {}, step.index), element("td", {}, nameOf(launch, step.at)),
                    ...warps.map((warp) => warpCell(view, step.at, warp, readout, lanes.get(warp))));
                return clcoll.choosable(row, () => view.choose({step: step.index}));
            })))), readout);

        const names = [];
        for (const {at} of rows) {
            at.arms.forEach((arm, k) => (names[k] ??= new Set())
                .add(at.form === "loop" ? ["loop goes on", "loop ends"][k] : arm));
        }
        clcoll.legend(parent, [...names.map((set, k) => ({name: [...set].join(", or "), color: armColor(k)})),
                               {name: "work-item is not here", color: absent},
                               {name: "warp diverges, so runs the arms in turn", color: explore.colors.slow}]);
        clcoll.note(parent, "A bar has a stripe for each work-item. " +
                            "Under it is how many take each arm, in the legend's order.");
    };

    explore.branchPanel = (parent, view) => {
        const sites = inCodeOrder(view.launch).filter((site) => site.warps);
        if (!sites.length) return undefined;
        parent.append(element("h3", {}, "Branches"));
        const runs = parent.appendChild(element("figure"));
        const markRows = explore.siteTable(parent, view,
            ["branch", "work-items by arm", "times a warp ran it", "diverged"],
            sites.map((site) => ({sites: [site], cells: [
                nameOf(view.launch, site), site.arms.map((arm, k) => `${arm}: ${format(site.taken[k])}`).join("; "),
                site.warps, explore.flagged(site.slowWarps, "slow")]})));

        return () => {
            markRows();
            const hadFocus = runs.contains(document.activeElement);
            runs.replaceChildren();
            const steps = view.group.steps.filter((step) => step.at.kind === "branch");
            if (steps.length) drawRuns(runs, view, steps);
            else clcoll.note(runs, "The steps of this work-group have no branch.");
            if (hadFocus) runs.querySelector(".chosen")?.focus({preventScroll: true});
        };
    };
}
