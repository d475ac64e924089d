// The section that shows a launch: its controls, its source, and the panels that follow what is chosen in them.
"use strict";
{
    const {element, format, count} = clcoll;

    const describeSample = ({groups, groupCount, simulatedGroups, recordedGroups, lostOverviews}) => [
        recordedGroups < groupCount ? "Sampled: the totals" : "The totals",
        `and races are those of ${format(recordedGroups)} of ${count(groupCount, "work-group")}.`,
        recordedGroups < groupCount && "The others were not checked for races.",
        groupCount > 1 && "Races between work-groups are not looked for.",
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

    /** The first race, or else the worst bank conflict, the first divergence or watch, or the worst coalescing. */
    const mostTelling = ({steps}) => {
        const waste = ({sectors = [], needed}) => Math.max(0, ...sectors.map((moved, k) => 1 - needed[k] / moved));
        const weight = (step) => {
            const {racing, ways = [1], at} = step;
            if (racing) return Infinity;
            return at.kind === "watch" || (at.kind === "branch" && at.slowWarps) ? 1
                : 2 * (Math.max(...ways) - 1) + waste(step);
        };
        return steps.reduce((best, step) => weight(step) > weight(best) ? step : best, steps[0])?.index ?? 0;
    };

    /** The next step at one of `sites`, so that choosing them again moves on. Another group may have to supply it. */
    const nextAmong = (view, sites) => {
        for (const group of [view.group, ...view.launch.groups]) {
            const steps = group.steps.filter((step) => sites.includes(step.at));
            const next = steps.find((step) => group === view.group && step.index > view.step) ?? steps[0];
            if (next) return {group, step: next.index};
        }
        return {line: sites[0].line, notice: `The steps on this page do not include that of line ${sites[0].line}.`};
    };

    const drawLaunch = (controls, parent, {warp, banks}, launch, choices) => {
        const groups = [...launch.groups].sort((a, b) => a.index - b.index);
        const view = {launch, warp, banks};
        view.group = groups.find((one) => one.index === choices.group) ?? launch.groups[0];
        view.step = choices.step ?? mostTelling(view.group);
        if (choices.item < launch.groupSize) view.item = choices.item;

        const groupChoice = clcoll.choice(controls, {
            label: "work-group", name: "group",
            options: groups.map((one) => explore.position(one.index, launch.groupCounts)),
            onChange: (k) => view.choose({group: groups[k]})});
        const slider = clcoll.slider(controls, {label: "step", max: 0, onChange: (step) => view.choose({step})});
        const button = (name, text, by) =>
            element("button", {name, title: `${name} step`, onclick: () => view.choose({step: view.step + by})}, text);
        slider.after(element("span", {}, button("previous", "◀", -1), " ", button("next", "▶", 1)));
        const status = controls.appendChild(element("div", {class: "status"}));

        clcoll.note(parent, describeSample(launch)).classList.add("sample");
        clcoll.note(parent, "A step is one access, branch, barrier or watch, by all the work-items that reach it " +
                            "together. Click an underlined line, or a row of a table, for its next step.");
        const left = element("div", {class: "listing"}, element("h3", {}, launch.file));
        const right = element("div", {class: "panels"});
        parent.append(element("div", {class: "columns"}, left, right));
        const sites = launch.sites.filter((site) => site.kind !== "call");
        const listing = clcoll.source(left, {
            // The blanks that line up a macro's backslashes would wrap into lines of their own.
            text: launch.source.replace(/[ \t]+\\$/gm, " \\"),
            remarks: explore.remarksOf(view), choosable: sites.map((site) => site.line),
            onChoose: (line) => {
                view.chooseAmong(sites.filter((site) => site.line === line));
                view.reveal();
            }});
        const panels = {local: explore.localPanel, watches: explore.watchPanel, branches: explore.branchPanel,
                        global: explore.globalPanel};
        const redraws = Object.entries(panels).map(([name, panel]) =>
            panel(right.appendChild(element("div", {"data-panel": name})), view));

        const draw = ({line, notice = ""}) => {
            const last = Math.max(0, view.group.steps.length - 1);
            view.step = Math.max(0, Math.min(last, view.step));
            view.line = line ?? view.group.steps[view.step]?.at.line;
            groupChoice.set(groups.indexOf(view.group));
            slider.querySelector("input").max = last;
            slider.set(view.step);
            status.textContent =
                [notice, !line && describeStep(view), describeCut(view.group)].filter(Boolean).join(" ");
            listing.choose(view.line);
            // A panel is empty for a moment, and a page that shrank would scroll.
            right.style.minHeight = `${right.offsetHeight}px`;
            for (const redraw of redraws) redraw?.();
            right.style.minHeight = "";
        };
        view.choose = ({line, notice, ...choice}) => {
            Object.assign(view, choice);
            draw({line, notice});
            Object.assign(choices,
                {launch: launch.position, group: view.group.index, step: view.step, item: view.item});
        };
        view.chooseAmong = (wanted) => view.choose(nextAmong(view, wanted));
        /** Scrolls to the chosen step's panel if the controls or the listing cover it, or it is off the screen. */
        view.reveal = () => {
            const {space, kind} = view.group.steps[view.step]?.at ?? {};
            const panel = right.querySelector(`[data-panel=${space ?? {watch: "watches", branch: "branches"}[kind]}]`);
            if (!panel) return;
            const covered = controls.offsetHeight + (left.offsetLeft === right.offsetLeft ? left.offsetHeight : 0);
            const {top, bottom} = panel.getBoundingClientRect();
            if (top > innerHeight - 200 || bottom < covered + 200) scrollBy(0, top - covered);
        };
        draw({});
    };

    clcoll.register("kernels", (section, parent) => {
        const {launches} = section, choices = clcoll.choicesOf(parent);
        launches.forEach((launch, position) => {
            explore.link(launch);
            Object.assign(launch, {position, findings: explore.findingsOf(launch)});
        });
        const chooseLaunch = (launch) => {
            Object.assign(choices, {launch, group: undefined, step: undefined, item: undefined});
            show(launch);
        };
        const markLaunch = launches.length > 1 ? explore.launchTable(parent, launches, chooseLaunch) : undefined;
        const controls = parent.appendChild(element("div", {class: "controls"}));
        const body = parent.appendChild(element("div"));
        // The listing sticks below the controls, whose height follows the window's width.
        new ResizeObserver(() => body.style.setProperty("--controls", `${controls.offsetHeight}px`)).observe(controls);
        const launchChoice = clcoll.choice(controls, {
            label: "launch", onChange: chooseLaunch,
            options: launches.map((one) => one.title + explore.describeFindings(one.findings))});
        const show = (position) => {
            launchChoice.set(position);
            markLaunch?.(position);
            while (controls.children.length > 1) controls.lastChild.remove();
            body.replaceChildren();
            drawLaunch(controls, body, section, launches[position], choices);
        };
        if (choices.launch < launches.length) return show(choices.launch);
        Object.assign(choices, {group: undefined, step: undefined, item: undefined});
        return show(explore.worstOf(launches.map((one) => one.findings)));
    });
}
