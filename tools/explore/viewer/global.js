// Global memory: how well each line's accesses coalesce, and the chosen one by work-item.
"use strict";
{
    const {element, format} = clcoll;

    /** Rounded down, so that 100 means that nothing is wasted. */
    explore.coalesced = ({sectors, neededSectors}) => Math.floor(100 * neededSectors / sectors);

    explore.globalPanel = (parent, view) => {
        const totals = explore.accessTotals(view.launch, "global").filter((row) => row.sectors);
        if (!totals.length) return undefined;
        parent.append(element("h3", {}, "Global memory"));
        clcoll.note(parent, "A warp moves whole sectors of 32 bytes. An access is fully coalesced if it moves no " +
                            "more of them than its bytes need.");
        const markRows = explore.siteTable(parent, view,
            ["line", "access", "sectors moved by a warp", "needed", "coalesced", "racing accesses"],
            totals.map((row) => ({sites: row.sites, cells: [
                String(row.line), `${row.kind} of ${row.buffer}`, format(row.sectors / row.warps, 3),
                format(row.neededSectors / row.warps, 3),
                element("span", {class: explore.coalesced(row) < 100 ? "slow" : ""}, `${explore.coalesced(row)}%`),
                explore.flagged(row.racing, "race")]})));
        const picture = parent.appendChild(element("div"));

        return () => {
            markRows();
            picture.replaceChildren();
            const step = explore.latest(view, view.group.steps.filter((one) => one.at.space === "global"));
            if (!step) return clcoll.note(picture, "The steps of this work-group do not use global memory.");
            return explore.drawAccess(picture, view, step, {
                width: 560,
                costOf: (k) =>
                    step.sectors[k] > step.needed[k] && [`moves ${step.sectors[k]}`, `needs ${step.needed[k]}`],
                slowName: "warp that moves more sectors than it needs"});
        };
    };
}
