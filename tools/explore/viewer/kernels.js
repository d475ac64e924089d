// The section that shows a launch: its controls, its source, and the panels that follow what is chosen in them.
"use strict";
{
    const {element, format, count} = clcoll;

    const remarksOf = (launch) => {
        const remarks = {};
        const add = (line, text) => (remarks[line] ??= new Set()).add(text);
        for (const {sites: [a, b]} of launch.races) {
            const lines = [launch.sites[a].line, launch.sites[b].line];
            for (const [one, other] of [lines, [...lines].reverse()])
                add(one, `races with other work-items at ${one === other ? "this line" : `line ${other}`}`);
        }
        const ways = {};
        for (const {line, worstWays = 1} of launch.sites) ways[line] = Math.max(ways[line] ?? 1, worstWays);
        for (const [line, worst] of Object.entries(ways))
            if (worst > 1) add(line, `bank conflicts, up to ${worst}-way`);
        for (const row of explore.accessTotals(launch, "global"))
            if (explore.coalesced(row) < 100)
                add(row.line, `${row.kind} of ${row.buffer} ${explore.coalesced(row)}% coalesced`);
        for (const {kind, line, slowWarps} of launch.sites) if (kind === "branch" && slowWarps) add(line, "diverges");
        return Object.fromEntries(Object.entries(remarks).map(([line, texts]) => [line, [...texts].join("; ")]));
    };

    const describeSample = ({groups, groupCount, simulatedGroups, recordedGroups, lostOverviews}) => [
        recordedGroups < groupCount ? "Sampled: the totals" : "The totals",
        `and races are those of ${format(recordedGroups)} of ${count(groupCount, "work-group")}.`,
        recordedGroups < groupCount && "The others were not checked for races.",
        simulatedGroups < groupCount && `${format(simulatedGroups)} were checked for accesses out of bounds.`,
        groups.length < recordedGroups && `To stay under 10 MB, the page has the steps of only ${groups.length}.`,
        lostOverviews && "It leaves out the pictures of the whole launch to stay under 10 MB.",
    ].filter(Boolean).join(" ");

    const describeStep = ({launch, group, step: index}) => {
        const step = group.steps[index];
        if (!step) return "This work-group has no accesses, branches, barriers or watches.";
        const {kind, line, space, buffer, form, ofLine, watch} = step.at;
        const what = space ? `${kind} of ${space} ${buffer}`
            : kind === "watch" ? `@watch ${launch.watches[watch].name}` : form ? form + ofLine : kind;
        return `Line ${line}: ${what}, by ${format(explore.lanesOf(step).length)} of ` +
            `${count(launch.groupSize, "work-item")}, after ${count(step.phase, "barrier")}.`;
    };

    const describeCut = ({steps, stepCount, isWhole}) => [
        steps.length < stepCount &&
            `Only the first ${format(steps.length)} of its ${format(stepCount)} steps fit on the page.`,
        !isWhole && `This work-group ran too long to record: its totals end after ${format(stepCount)} steps.`,
    ].filter(Boolean).join(" ");

    /** The first race, or else the worst bank conflict, or else the first divergence or watch. */
    const mostTelling = ({steps}) => {
        const weight = ({racing, ways = [1], at}) => racing ? Infinity
            : 2 * (Math.max(...ways) - 1) + (at.kind === "watch" || (at.kind === "branch" && at.slowWarps) ? 1 : 0);
        return steps.reduce((best, step) => weight(step) > weight(best) ? step : best, steps[0])?.index ?? 0;
    };

    /** The step of the chosen line that comes next, so that clicking it again moves on. */
    const stepOfLine = ({group, step: current}, line) => {
        const steps = group.steps.filter((step) => step.at.line === line);
        return (steps.find((step) => step.index > current) ?? steps[0])?.index ?? current;
    };

    const drawLaunch = (controls, parent, {launches, warp, banks}, position, saved) => {
        const launch = launches[position], groups = [...launch.groups].sort((a, b) => a.index - b.index);
        const view = {launch, warp, banks, group: groups.find((one) => one.index === saved.group) ?? launch.groups[0]};
        view.step = saved.step ?? mostTelling(view.group);
        // The middle of a 2-D group has neighbours on all sides.
        const middle = launch.local.length > 1 ? (launch.local[1] >> 1) * launch.local[0] + (launch.local[0] >> 1) : 0;
        view.item = saved.item < launch.groupSize ? saved.item : middle;

        const groupCounts = launch.global.map((size, axis) => Math.ceil(size / launch.local[axis]));
        clcoll.choice(controls, {
            label: "work-group", name: "group", value: groups.indexOf(view.group),
            options: groups.map((one) => explore.position(one.index, groupCounts)),
            onChange: (k) => view.choose({group: groups[k]})});
        const slider = clcoll.slider(controls, {label: "step", max: 0, onChange: (step) => view.choose({step})});
        const button = (name, text, by) =>
            element("button", {name, title: `${name} step`, onclick: () => view.choose({step: view.step + by})}, text);
        slider.after(element("span", {}, button("previous", "◀", -1), " ", button("next", "▶", 1)));
        const status = controls.appendChild(element("div", {class: "status"}));

        clcoll.note(parent, describeSample(launch)).classList.add("sample");
        const left = element("div", {class: "listing"}, element("h3", {}, launch.file));
        const right = element("div", {class: "panels"});
        parent.append(element("div", {class: "columns"}, left, right));
        const chooseLine = (line) => {
            view.choose({line});
            const {space, kind} = view.group.steps[view.step]?.at ?? {};
            const panel = right.querySelector(`[data-panel=${space ?? {watch: "watches", branch: "branches"}[kind]}]`);
            const box = panel?.getBoundingClientRect();
            // Only beside the listing, which then stays in view.
            if (getComputedStyle(left).position === "sticky" && (box?.top > innerHeight - 200 || box?.bottom < 200))
                panel.scrollIntoView();
        };
        const listing = clcoll.source(left, {
            // The blanks that line up a macro's backslashes would wrap into lines of their own.
            text: launch.source.replace(/[ \t]+\\$/gm, " \\"),
            remarks: remarksOf(launch), onChoose: chooseLine,
            choosable: launch.sites.filter((site) => site.kind !== "call").map((site) => site.line)});
        clcoll.note(left, "A step is one access, branch, barrier or watch, by all the work-items that reach it " +
                          "together. Click an underlined line for its next step.");
        const panels = {local: explore.localPanel, watches: explore.watchPanel, branches: explore.branchPanel,
                        global: explore.globalPanel};
        const redraws = Object.entries(panels).map(([name, panel]) =>
            panel(right.appendChild(element("div", {"data-panel": name})), view));

        view.choose = (choice) => {
            Object.assign(view, choice);
            const last = Math.max(0, view.group.steps.length - 1);
            view.step = Math.max(0, Math.min(last, "line" in choice ? stepOfLine(view, choice.line) : view.step));
            view.line = choice.line ?? view.group.steps[view.step]?.at.line;
            slider.querySelector("input").max = last;
            slider.set(view.step);
            const isElsewhere = view.group.steps[view.step]?.at.line !== view.line;
            const what = isElsewhere ? `No step of this work-group is on line ${view.line}.` : describeStep(view);
            status.textContent = `${what} ${describeCut(view.group)}`;
            listing.choose(view.line);
            for (const redraw of redraws) redraw?.();
        };
        view.choose({});
        return () => ({launch: position, group: view.group.index, step: view.step, item: view.item});
    };

    clcoll.register("kernels", (section, parent) => {
        section.launches.forEach(explore.link);
        const controls = parent.appendChild(element("div", {class: "controls"}));
        const body = parent.appendChild(element("div"));
        let state;
        const show = (position, saved = {}) => {
            while (controls.children.length > 1) controls.lastChild.remove();
            body.replaceChildren();
            state = drawLaunch(controls, body, section, position, saved);
        };
        // Reloading the page after a new run keeps what was chosen.
        const saved = history.state?.launch < section.launches.length ? history.state : {launch: 0};
        for (const event of ["change", "click", "keyup"])
            parent.addEventListener(event, () => history.replaceState(state(), ""));
        clcoll.choice(controls,
            {label: "launch", options: section.launches.map((one) => one.title), value: saved.launch, onChange: show});
        show(saved.launch, saved);
    });
}
