// What the sections of a report share.
"use strict";
const report = {};
{
    const {element, count} = clcoll;

    /** "file:line", without the file's folder. */
    report.shortPlace = (place) => (/:\d+$/.test(place) ? place.slice(place.lastIndexOf("/") + 1) : place);

    /** A line of the user's program, which unfolds to show its neighbours. */
    report.excerpt = (parent, verb, {file, line, firstLine, text}, isOpen = false) => {
        const place = `${verb} at ${report.shortPlace(`${file}:${line}`)}`;
        if (!text) return clcoll.note(parent, place);
        const details = parent.appendChild(element("details", {}, element("summary", {title: file}, place)));
        details.open = isOpen;
        clcoll.source(details, {text, firstLine, chosen: line});
    };

    /** `where` names the first such value. */
    report.warnOfNotFinite = (parent, {nans, infinities}, where) => {
        if (!nans && !infinities) return;
        const found = [nans && count(nans, "NaN"), infinities && count(infinities, "infinity", "infinities")];
        parent.append(
            element("p", {class: "warning"}, `${found.filter(Boolean).join(" and ")}; the first is at ${where}.`),
        );
    };

    /** `text` is undefined if the page had no room for it. */
    report.kernelSource = (parent, text) => {
        if (text === undefined)
            return clcoll.note(parent, "Left out, to keep the page small. CLCOLL_SHOW_KERNELS=1 prints it.");
        // What comes of the user's lambdas follows the macros and types that all kernels have.
        const own = text.split("\n").findIndex((line) => /^INLINE \w+ (compute|body|test_and_compute)\(/.test(line));
        return clcoll.source(parent, {text, chosen: own < 0 ? undefined : own + 1});
    };

    /** A position that was chosen before a reload, if it is still one of `length`. */
    report.kept = (position, length, otherwise) => (position < length ? position : otherwise);

    report.isWideInteger = (type) => type === "long" || type === "ulong";

    /** `columns` is 0 for elements with one axis. */
    report.elementName = (index, columns) =>
        columns
            ? `row ${clcoll.format(Math.floor(index / columns))}, column ${clcoll.format(index % columns)}`
            : `element ${clcoll.format(index)}`;

    report.row = (parent) => parent.appendChild(element("div", {class: "row"}));
    report.controls = (parent) => parent.appendChild(element("div", {class: "controls"}));
}
