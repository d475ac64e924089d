// Watched values: local arrays as they change, and numbers across the group, along loops and across the launch.
"use strict";
{
    const {element, numbers, extent} = clcoll;
    const small = {width: 256, height: 150}, imageSize = 200;

    const component = ({values, components}, which) => numbers(values).filter((_, k) => k % components === which);

    /** An image if the cells make several rows, and otherwise a plot. */
    const drawCells = (parent, options) => {
        const {name, columns, values, present, stride = 1, xLabel, yLabel, caption, onPick, ...rest} = options;
        const rows = Math.ceil(values.length / columns);
        if (rows > 1) {
            return clcoll.image(parent, {...rest, columns, rows, values, present, xStep: stride, yStep: stride, xLabel,
                                         yLabel, caption, onPick, valueLabel: name, size: imageSize});
        }
        const x = [...values.keys()].filter((k) => present[k]);
        return clcoll.plot(parent, {
            ...small, caption, xLabel, yLabel: name,
            series: [{name, x: x.map((k) => k * stride), y: x.map((k) => values[k]), points: x.length < values.length}],
            onPick: onPick && ((at) => onPick(Math.max(0, Math.min(columns - 1, Math.round(at / stride))), 0)),
        });
    };

    /** Stands where the picture of a watch will be, once the chosen step has reached it. */
    const drawNotYet = (parent, view, step) => parent.append(element("figure", {class: "not-yet"},
        element("figcaption", {}, `Not reached by step ${view.step}`),
        element("button", {onclick: () => view.choose({step})}, `Go to step ${step}`)));

    const drawArray = (parent, view, {name, ids, which}) => {
        const all = view.group.snapshots.filter((one) => ids.includes(one.watch));
        if (!all.length) return clcoll.note(parent, "The steps of this work-group do not reach it.");
        const cellsOf = (snapshot) => {
            const values = component(snapshot, which), present = new Uint8Array(values.length).fill(1);
            for (let k = 0; k < snapshot.unwritten.length; k += 2)
                present.fill(0, ...snapshot.unwritten.slice(k, k + 2));
            return {values, present};
        };
        const moment = ({step, watch}) => {
            const {kind, line} = view.group.steps[step].at;
            const mode = ["@watch", "start", "end"][view.launch.watches[watch].mode];
            return `${kind === "barrier" ? kind : mode}, line ${line}`;
        };
        const now = all.findLast((one) => one.step <= view.step) ?? all[0];
        const shown = explore.around(all, now, 24), history = shown.map(cellsOf);
        const cells = cellsOf(now), columns = now.columns || cells.values.length;
        if (now.step > view.step) drawNotYet(parent, view, now.step);
        else drawCells(parent, {...cells, name, columns, absentName: "not yet written", yLabel: "row",
                                xLabel: now.columns ? "column" : "index",
                                caption: `At step ${now.step} (${moment(now)})`});
        if (all.length < 2) return undefined;

        const width = Math.max(...history.map((one) => one.values.length));
        const ranges = history.map(({values, present}) => extent(values.filter((_, k) => present[k])));
        // Sums that grow would leave the early rows all dark on one scale.
        const spans = extent(ranges.map(({min, max}) => max - min || NaN)), byRow = spans.max > 8 * spans.min;
        const shade = (value, {min, max}) => byRow ? 100 * (value - min) / (max - min || 1) : value;
        const joined = (cell) =>
            history.flatMap((one, row) => Array.from({length: width}, (_, k) => cell(one, k, row)));
        return clcoll.image(parent, {
            ...small, columns: width, rows: shown.length, present: joined((one, k) => one.present[k] ?? 0),
            values: joined((one, k, row) => shade(one.values[k], ranges[row])),
            caption: "At each @watch and barrier", valueLabel: byRow ? "% of the row's range" : name, xLabel: "index",
            yLabel: "← time", yStart: all.indexOf(shown[0]), absentName: "not yet written",
            describe: (column, row) => `step ${shown[row].step} (${moment(shown[row])}): ${name}[${column}] = ` +
                (history[row].present[column] ? clcoll.format(history[row].values[column]) : "not yet written"),
            onPick: (_, row) => view.choose({step: shown[row].step}),
        });
    };

    /** One work-item's values, each with the pass of the innermost loop as its column and the loop's run as its row. */
    const passesOf = (view, hits, item, which) => {
        const loopOf = (step) => explore.ancestors(view.launch, step.at).find((site) => site.form === "loop");
        const loops = new Set(hits.map(loopOf)), isHit = new Set(hits), passes = [];
        let row = 0, column = -1;
        for (const step of view.group.steps) {
            if (!isHit.has(step) && !loops.has(step.at)) continue;
            const lanes = explore.lanesOf(step), k = lanes.findIndex((lane) => lane.item === item);
            if (k < 0) continue;
            if (isHit.has(step)) {
                // A `do` loop decides after its body.
                const taken = passes.at(-1)?.row === row ? passes.at(-1).column : -1;
                const value = numbers(step.values)[k * step.at.components + which];
                passes.push({row, column: Math.max(column, taken + 1), value, step: step.index});
            } else if (lanes[k].value === 0) {
                ++column;
            } else {
                [row, column] = [row + 1, -1];
            }
        }
        return passes;
    };

    const drawPasses = (parent, view, hits, {name, item, which}) => {
        const passes = passesOf(view, hits, item, which);
        if (!passes.length) return clcoll.note(parent, `Work-item ${item} does not reach it.`);
        const columns = extent(passes.map((pass) => pass.column)).max + 1, rows = passes.at(-1).row + 1;
        if (rows > 1 && columns > 1) {
            const values = new Float64Array(columns * rows), present = new Uint8Array(columns * rows);
            for (const {row, column, value} of passes)
                [values[row * columns + column], present[row * columns + column]] = [value, 1];
            drawCells(parent, {
                name, columns, values, present, absentName: "not reached", caption: `Work-item ${item}, over its loops`,
                xLabel: "pass of the inner loop", yLabel: "pass of the outer loop",
                onPick: (x, y) =>
                    view.choose({step: passes.find((p) => p.column === x && p.row === y)?.step ?? view.step}),
            }).figure.classList.add("passes");
        }
        const {figure} = clcoll.plot(parent, {
            ...small, caption: `Work-item ${item}, in order`, xLabel: "visit to this line", yLabel: name,
            series: [{name, y: passes.map((pass) => pass.value)}],
            onPick: (at) => view.choose({step: passes[Math.round(at)]?.step ?? view.step}),
        });
        figure.classList.add("passes");
        const last = passes.at(-1).step;
        if (last === hits.at(-1).index) return undefined;
        return clcoll.note(figure, `Its loop has ended, or no longer reaches the watch, after step ${last}.`)
            .classList.add("absence");
    };

    /** Goes to where the work-item with this global id last reached a watch. */
    const chooseInLaunch = (view, watch, id) => {
        const {local, groupCounts, groups} = view.launch;
        const [width, height = 1] = local, [x, y] = id;
        const index = Math.floor(y / height) * groupCounts[0] + Math.floor(x / width);
        const item = y % height * width + x % width, group = groups.find((one) => one.index === index);
        const who = `Global id ${local.length > 1 ? `(${x}, ${y})` : x} is work-item ${item} of work-group ${index}`;
        if (!group)
            return view.choose({notice: `${who}, whose steps are not on this page: run with --group ${index}.`});
        const hit = group.steps.findLast((step) =>
            step.at.watch === watch && explore.lanesOf(step).some((lane) => lane.item === item));
        return view.choose({group, item, step: hit?.index ?? view.step,
                            notice: hit ? `${who}.` : `${who}. None of its steps here is at this watch.`});
    };

    const drawNumber = (parent, view, {name, ids, which, item}) => {
        const {launch} = view, isFlat = launch.groupSize === launch.local[0];
        const hits = view.group.steps.filter((step) => step.at.watch === ids[0]);
        if (hits.length > 1) drawPasses(parent, view, hits, {name, item, which});
        if (hits[0]?.index > view.step) {
            drawNotYet(parent, view, hits[0].index);
        } else if (hits.length) {
            const step = explore.latest(view, hits), given = component({...step.at, values: step.values}, which);
            const values = new Float64Array(launch.groupSize), present = new Uint8Array(launch.groupSize);
            explore.lanesOf(step).forEach((lane, k) => { [values[lane.item], present[lane.item]] = [given[k], 1]; });
            const [columns] = launch.local;
            const chart = drawCells(parent, {
                name, columns, values, present, absentName: "not here",
                caption: `This work-group at step ${step.index}`,
                xLabel: isFlat ? "work-item" : "local x",
                yLabel: launch.local[2] > 1 ? "local y, z after z" : "local y",
                onPick: (x, y) => view.choose({item: y * columns + x})});
            chart.figure.classList.add("group");
            const marksItem = hits.length > 1 || view.item !== undefined;
            if (marksItem && !chart.outline) clcoll.markAt(chart, item, `work-item ${item}`);
            if (marksItem && chart.outline) {
                chart.outline(item % columns, Math.floor(item / columns));
                clcoll.legend(chart.legend, [{name: `outlined: work-item ${item}`, color: explore.colors.race}]);
            }
        } else {
            clcoll.note(parent, "The steps of this work-group do not reach it.");
        }

        const overview = launch.overviews.find((one) => one.watch === ids[0]);
        if (!overview || launch.groupCount === 1) return;
        const {stride, columns, rows, present} = overview, isSampled = launch.simulatedGroups < launch.groupCount;
        drawCells(parent, {
            name, columns, present, stride, values: component(overview, which), yLabel: "global y",
            xLabel: rows > 1 ? "global x" : "global id",
            absentName: isSampled ? "not simulated or not reached" : "not reached",
            caption: `Last value in the ${isSampled ? "simulated groups" : "whole launch"}` +
                (stride > 1 ? `, 1 work-item in ${stride}${rows > 1 ? " each way" : ""}` : "") +
                (launch.global[2] > 1 ? ", at z = 0" : ""),
            onPick: (x, y) => chooseInLaunch(view, ids[0], [x * stride, y * stride]),
        }).figure.classList.add("overview");
    };

    /** Of all that the page holds of some annotations. */
    const rangeOf = ({groups, overviews}, ids) => extent(
        [...groups.flatMap(({steps, snapshots}) => [...steps, ...snapshots]), ...overviews]
            .filter((one) => one.values && ids.includes(one.watch ?? one.at.watch))
            .flatMap((one) => Object.values(extent(numbers(one.values)))));

    /** The annotations of one array share their pictures. */
    const watchedIn = (launch) => {
        const watched = new Map();
        launch.watches.forEach(({name, line}, id) => {
            const {isArray = false, components = launch.overviews.find((one) => one.watch === id)?.components ?? 1} =
                launch.sites.find((site) => site.watch === id) ?? {};
            const key = isArray ? name : id;
            if (!watched.has(key)) watched.set(key, {name, isArray, components, ids: [], lines: [], which: 0});
            watched.get(key).ids.push(id);
            watched.get(key).lines.push(line);
        });
        // A file's annotations may belong to its other kernels.
        return [...watched.values()].filter(({ids}) =>
            [...launch.sites, ...launch.overviews].some((one) => ids.includes(one.watch)));
    };

    explore.watchPanel = (parent, view) => {
        const {launch} = view, watched = watchedIn(launch);
        if (!watched.length) return undefined;
        parent.append(element("h3", {}, "Watched values"));
        // The middle of a 2-D group has neighbours on all sides.
        const middle = launch.local.length > 1 ? (launch.local[1] >> 1) * launch.local[0] + (launch.local[0] >> 1) : 0;
        const slider = clcoll.slider(parent, {
            label: "work-item", name: "item", max: launch.groupSize - 1,
            describe: (item) => explore.position(item, launch.local), onChange: (item) => view.choose({item})});
        for (const watch of watched) {
            const heading = element("h4", {}, element("code", {}, watch.name),
                ` at line ${watch.lines.join(" and ")} `);
            const components = clcoll.choicesOf(parent).components ??= {}, key = `${watch.lines} ${watch.name}`;
            if (components[key] < watch.components) watch.which = components[key];
            if (watch.components > 1) {
                clcoll.choice(heading, {
                    label: "component", options: Array.from({length: watch.components}, (_, k) => `s${k.toString(16)}`),
                    value: watch.which,
                    onChange: (which) => { components[key] = watch.which = which; view.choose({}); }});
            }
            watch.pictures = element("div", {class: "row"});
            parent.append(element("div", {class: "watch", "data-name": watch.name}, heading, watch.pictures));
            if (launch.sites.some((site) => site.isInteger && watch.ids.includes(site.watch)))
                clcoll.warnOfRounding(watch.pictures.parentNode, rangeOf(launch, watch.ids));
        }

        return () => {
            const item = view.item ?? middle;
            slider.set(item);
            for (const watch of watched) {
                watch.pictures.replaceChildren();
                watch.pictures.parentNode.classList.toggle("chosen", watch.lines.includes(view.line));
                (watch.isArray ? drawArray : drawNumber)(watch.pictures, view, {...watch, item});
            }
            const matters = view.item !== undefined || parent.querySelector(".passes, .watch .note");
            slider.style.display = matters ? "" : "none";
        };
    };
}
