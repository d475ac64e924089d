// A numbered listing of source code.
"use strict";
{
    const {element} = clcoll;

    /**
     * Appends a listing, and returns it with `choose(line)`, which highlights a line and scrolls to it without calling
     * back. Tests find a line as .line[data-line="12"].
     *
     *   text, firstLine   the source, with any line ends, and the number of its first line
     *   remarks           {line: text or a node}, shown after the code
     *   onChoose(line)    called on a click on one of the lines in the list `choosable`, by default any
     *   chosen            the line to begin with
     */
    clcoll.source = (parent, {text, firstLine = 1, remarks = {}, onChoose, choosable, chosen}) => {
        const listing = parent.appendChild(element("div", {class: "source"}));
        const lines = text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/).map((code, position) => {
            const number = firstLine + position;
            const line = element("div", {class: "line", "data-line": number},
                element("span", {class: "number"}, number), element("span", {class: "code"}, code));
            if (remarks[number]) line.append(element("span", {class: "remark"}, remarks[number]));
            if (onChoose && (choosable?.includes(number) ?? true)) {
                clcoll.choosable(line, () => {
                    listing.choose(number);
                    onChoose(number);
                });
            }
            return listing.appendChild(line);
        });
        listing.choose = (number) => {
            listing.querySelector(".chosen")?.classList.remove("chosen");
            const line = lines[number - firstLine];
            if (!line) return;
            line.classList.add("chosen");
            const below = line.offsetTop - listing.scrollTop;
            if (below < 0 || below + line.offsetHeight > listing.clientHeight)
                listing.scrollTop = line.offsetTop - listing.clientHeight / 3;
        };
        listing.choose(chosen);
        return listing;
    };

    clcoll.register("source", (section, parent) => clcoll.source(parent, section));
}
