// What was found in a launch: its remarks in the source, and its row in the list of launches.
"use strict";
{
    const {element, count} = clcoll;

    /** "read by work-item 3", which leads to that access if the page has its step. */
    const accessLink = (view, race, side) => {
        const step = race.steps[side], item = race.items[side];
        const group = view.launch.groups.find((one) => one.index === race.group);
        const text = `${view.launch.sites[race.sites[side]].kind} by work-item ${item}`;
        if (!group?.steps[step]) return text;
        return element("a", {href: "#", onclick: (event) => {
            event.preventDefault();
            view.choose({group, step, item});
            view.reveal();
        }}, text);
    };

    /** In the terminal's words, from one of its two sides. */
    const raceRemark = (view, race, side) => {
        const {buffer, line} = view.launch.sites[race.sites[1 - side]];
        return element("div", {class: "race"},
            `race on byte ${race.byte} of '${buffer}' in work-group ${race.group}: no barrier separates this `,
            accessLink(view, race, side), " from the ", accessLink(view, race, 1 - side), ` at line ${line}`);
    };

    /** The remarks of a listing, by line. */
    explore.remarksOf = (view) => {
        const {launch} = view, remarks = {}, seen = new Set();
        const add = (line, key, remark = element("div", {}, key)) => {
            if (!seen.has(`${line} ${key}`)) (remarks[line] ??= element("div")).append(remark);
            seen.add(`${line} ${key}`);
        };
        for (const race of launch.races) {
            for (const side of [0, 1]) {
                const [own, other] = [side, 1 - side].map((k) => launch.sites[race.sites[k]]);
                add(own.line, `race ${other.line} ${other.buffer}`, raceRemark(view, race, side));
            }
        }
        const ways = {};
        for (const {line, worstWays = 1} of launch.sites) ways[line] = Math.max(ways[line] ?? 1, worstWays);
        for (const [line, worst] of Object.entries(ways))
            if (worst > 1) add(line, `bank conflicts, up to ${worst}-way`);
        for (const row of explore.accessTotals(launch, "global"))
            if (explore.coalesced(row) < 100)
                add(row.line, `${row.kind} of ${row.buffer} ${explore.coalesced(row)}% coalesced`);
        for (const {kind, line, slowWarps} of launch.sites) if (kind === "branch" && slowWarps) add(line, "diverges");
        return remarks;
    };

    /** A launch's totals. `slowdown` is the turns and sectors that its accesses take, over those that they need. */
    explore.findingsOf = ({sites}) => {
        const total = (name, among = sites) => among.reduce((sum, site) => sum + (site[name] ?? 0), 0);
        const [conflicts, sectors, neededSectors] = ["conflicts", "sectors", "neededSectors"].map((one) => total(one));
        const turns = total("warps", sites.filter((site) => site.space === "local"));
        return {racing: total("racing"), conflicts,
                coalesced: sectors ? explore.coalesced({sectors, neededSectors}) : 100,
                divergences: total("slowWarps", sites.filter((site) => site.kind === "branch")),
                slowdown: (turns + conflicts + sectors) / (turns + neededSectors) || 1};
    };

    /** The position of the worst of several findings. A race is a wrong result, and so outranks any slowness. */
    explore.worstOf = (findings) => findings.indexOf(findings.reduce((worst, one) =>
        (one.racing - worst.racing || one.slowdown - worst.slowdown || one.divergences - worst.divergences) > 0
            ? one : worst));

    /** " (1,020 racing accesses, 40% coalesced)", or nothing. */
    explore.describeFindings = ({racing, conflicts, coalesced}) => {
        const found = [racing && count(racing, "racing access", "racing accesses"),
                       conflicts && count(conflicts, "bank conflict"), coalesced < 100 && `${coalesced}% coalesced`];
        return found.some(Boolean) ? ` (${found.filter(Boolean).join(", ")})` : "";
    };

    /** A row for each launch. Returns a function that marks the chosen one. */
    explore.launchTable = (parent, launches, onChoose) => {
        const table = clcoll.table(parent.appendChild(element("div", {class: "totals launches"})), {
            columns: ["launch", "racing accesses", "bank conflicts", "coalesced", "divergences"],
            rows: launches.map(({title, findings: {racing, conflicts, coalesced, divergences}}) => [
                title, explore.flagged(racing, "race"), explore.flagged(conflicts, "slow"),
                element("span", {class: coalesced < 100 ? "slow" : ""}, `${coalesced}%`), divergences])});
        const rows = [...table.tBodies[0].rows];
        rows.forEach((row, k) => clcoll.choosable(row, () => onChoose(k)));
        return (position) => rows.forEach((row, k) => row.classList.toggle("chosen", k === position));
    };
}
