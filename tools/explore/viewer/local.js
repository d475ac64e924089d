// Local memory: every access over time, the chosen one by work-item, and the banks that its slowest warp uses.
"use strict";
{
    const {element, format} = clcoll;
    const {colors} = explore;
    const rowHeight = 12, mostRows = 32, bankBytes = 4;
    const worstWays = (step) => Math.max(...step.ways);

    const timelineLegend = (rows) => [
        ...["read", "write", "atomic"].filter((kind) => rows.some((step) => step.at.kind === kind))
                                      .map((kind) => ({name: kind, color: colors[kind]})),
        rows.some((step) => worstWays(step) > 1) && {name: "bank conflict (n-way takes n turns)", color: colors.slow},
        rows.some((step) => step.racing) &&
            {name: "underlined: a race, shared by work-items with no barrier between", color: colors.race},
        rows.some((step) => step.unwatched) && {name: "outside @watch[start] to [end]", color: colors.faint},
        rows[0].phase < rows.at(-1).phase &&
            {name: "barrier", color: `linear-gradient(white 40%, ${colors.barrier} 40% 60%, white 60%)`},
    ].filter(Boolean);

    const drawTimeline = (parent, view, steps) => {
        const rows = explore.around(steps, explore.latest(view, steps), mostRows);
        const {buffer} = rows[0].at;
        const {unit, ...axis} = explore.addressAxis(view.launch, rows[0].at);
        steps.end ??= clcoll.extent(steps.map((step) =>
            clcoll.extent(explore.lanesOf(step).map((lane) => lane.value)).max + step.at.size)).max / unit;
        // Keeps the first and last addresses clear of the frame.
        const margin = steps.end / 80;
        const rowAt = (y) => rows[Math.max(0, Math.min(rows.length - 1, Math.floor(y)))];
        const label = (step) => `${step.index === view.step ? "▶ " : ""}line ${step.at.line}` +
            (worstWays(step) > 1 ? `, ${worstWays(step)}-way` : "");
        const part = rows.length < steps.length ? ` (${rows.length} of ${format(steps.length)}, around the step)` : "";
        const chart = clcoll.chart(parent, {
            width: 520, height: Math.max(60, rows.length * rowHeight), legend: timelineLegend(rows),
            caption: `Accesses to ${buffer}, one to a row${part}`,
            x: {...axis, min: -0.5 - margin, max: steps.end - 0.5 + margin, grid: false},
            // Labels of one length keep the picture still while the step moves.
            y: {min: 0, max: rows.length, down: true, grid: false, label: "← time",
                ticks: rows.map((step, row) => ({at: row + 0.5, text: label(step).padStart(18)}))},
            hover: (x, y) => {
                const step = rowAt(y), at = Math.max(0, Math.min(steps.end - 1, Math.round(x))), byte = at * unit;
                const items = explore.lanesOf(step).filter(({value}) => value <= byte && byte < value + step.at.size);
                return `step ${step.index}, ${step.at.kind} of ${buffer}[${at}]: ` +
                    explore.itemList(items.map((lane) => lane.item));
            },
            onPick: (_, y) => view.choose({step: rowAt(y).index}),
        });
        chart.figure.classList.add("timeline");

        const pen = chart.context, height = chart.y(1);
        rows.forEach((step, row) => {
            const top = chart.y(row), racing = new Set(step.racing);
            pen.fillStyle = colors.slow;
            if (worstWays(step) > 1) pen.fillRect(0, top, chart.width, height);
            const width = Math.max(1.5, chart.x(step.at.size / unit) - chart.x(0));
            // Races go last, so that no other lane covers them.
            for (const {item, value} of explore.lanesOf(step).sort((a, b) => racing.has(a.item) - racing.has(b.item))) {
                const races = racing.has(item), from = chart.x(value / unit - 0.5), left = Math.round(from);
                const across = Math.round(from + width) - left - (width > 5 ? 1 : 0);
                pen.fillStyle = step.unwatched && !races ? colors.faint : colors[step.at.kind];
                pen.fillRect(left, top + 2, across, height - 4);
                pen.fillStyle = colors.race;
                if (races) pen.fillRect(left, top + height - 5, across, 4);
            }
        });
        pen.fillStyle = colors.barrier;
        rows.forEach((step, row) => {
            if (row > 0 && step.phase > rows[row - 1].phase) pen.fillRect(0, chart.y(row) - 0.5, chart.width, 1.5);
        });
    };

    const drawBanks = (parent, view, step) => {
        const ways = worstWays(step);
        const {warp, lanes} = explore.warpsOf(view, step)[step.ways.indexOf(ways)];
        const words = Array.from({length: view.banks}, () => new Set()), users = words.map(() => new Set());
        for (const {item, value} of lanes) {
            for (let word = Math.floor(value / bankBytes); word * bankBytes < value + step.at.size; ++word) {
                words[word % view.banks].add(step.at.kind === "atomic" ? `${word} ${item}` : word);
                users[word % view.banks].add(item);
            }
        }
        const counts = words.map((set) => set.size), most = Math.max(...counts);
        const verdict = ways > 1 ? `${ways}-way conflict`
            : most > 1 ? "no conflict, as it is served in parts" : "no conflict";
        const chart = clcoll.chart(parent, {
            width: 230, height: 170, caption: `Its warp ${warp}: ${verdict}`,
            x: {min: -0.5, max: view.banks - 0.5, label: "bank", integer: true, grid: false},
            y: {min: 0, max: Math.max(4, most), label: "words wanted", integer: true},
            legend: [{name: "a bank serves one word at a time", color: colors[step.at.kind]}],
            hover: (x) => {
                const bank = Math.max(0, Math.min(view.banks - 1, Math.round(x)));
                return `bank ${bank}: ${clcoll.count(counts[bank], "word")}, for ${explore.itemList([...users[bank]])}`;
            },
        });
        chart.figure.classList.add("banks");
        const pen = chart.context, width = chart.x(1) - chart.x(0), height = chart.y(0) - chart.y(1);
        pen.fillStyle = colors[step.at.kind];
        counts.forEach((count, bank) => {
            for (let k = 1; k <= count; ++k)
                pen.fillRect(chart.x(bank - 0.5), chart.y(k), Math.max(1, width - 1), Math.max(1, height - 1));
        });
    };

    explore.localPanel = (parent, view) => {
        const totals = explore.accessTotals(view.launch, "local");
        if (!totals.length) return undefined;
        parent.append(element("h3", {}, "Local memory"));
        const pictures = parent.appendChild(element("div"));
        const markRows = explore.siteTable(parent, view,
            ["line", "access", "warp accesses", "worst", "bank conflicts (extra turns)", "racing accesses"],
            totals.map(({sites, line, kind, buffer, warps, worstWays: ways, conflicts, racing}) => ({sites, cells: [
                String(line), `${kind} of ${buffer}`, warps, `${ways}-way`, explore.flagged(conflicts, "slow"),
                explore.flagged(racing, "race")]})));

        return () => {
            markRows();
            pictures.replaceChildren();
            const steps = view.group.steps.filter((step) => step.at.space === "local");
            if (!steps.length) return clcoll.note(pictures, "The steps of this work-group do not use local memory.");
            view.group.byBuffer ??= [...new Set(steps.map((step) => step.at.buffer))]
                .map((buffer) => steps.filter((step) => step.at.buffer === buffer));
            for (const ofBuffer of view.group.byBuffer) drawTimeline(pictures, view, ofBuffer);
            const step = explore.latest(view, steps), row = pictures.appendChild(element("div", {class: "row"}));
            explore.drawAccess(row, view, step, {
                width: 290, costOf: (k) => step.ways[k] > 1 && [`${step.ways[k]}-way`],
                slowName: "warp with a bank conflict"});
            return drawBanks(row, view, step);
        };
    };
}
