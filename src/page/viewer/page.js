// The page's frame, its registry of section kinds, and the parts that are not pictures.
"use strict";
const clcoll = {};
{
    const kinds = new Map();

    /** Has `draw(section, parent, wholeDocument)` fill each section of this kind. */
    clcoll.register = (kind, draw) => kinds.set(kind, draw);

    /** Colours that stay apart for colour-blind readers. */
    clcoll.colors = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#7a6a00", "#555555"];

    /** A new element. Attributes named `on...` are listeners, and children that are not nodes become text. */
    clcoll.element = (tag, attributes = {}, ...children) => {
        const element = document.createElement(tag);
        for (const [name, value] of Object.entries(attributes)) {
            if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
            else if (value !== undefined) element.setAttribute(name, value);
        }
        element.append(...children);
        return element;
    };
    const element = clcoll.element;

    /** The numbers of a `packed_numbers`, or of an array, in which null is NaN. */
    clcoll.numbers = (data) => {
        if (ArrayBuffer.isView(data)) return data;
        if (Array.isArray(data)) return Float64Array.from(data, (value) => value ?? NaN);
        const bytes = Uint8Array.from(atob(data.f32 ?? data.f64), (c) => c.charCodeAt(0));
        return data.f32 === undefined ? new Float64Array(bytes.buffer) : new Float32Array(bytes.buffer);
    };

    /** A number for people: whole ones in full, others to `digits` significant digits. */
    clcoll.format = (value, digits = 5) => {
        if (Number.isSafeInteger(value)) return value.toLocaleString("en-US");
        if (!Number.isFinite(value)) return String(value);
        const rounded = Number(value.toPrecision(digits));
        const size = Math.abs(rounded);
        if (size >= 1000 && size < 1e15) return rounded.toLocaleString("en-US", {maximumFractionDigits: 20});
        return size < 1e-4 || size >= 1e15 ? rounded.toExponential() : String(rounded);
    };

    /** [least, greatest] as text, with more than `digits` where it takes that to tell them apart. */
    clcoll.formatRange = ({min, max}, digits = 5) => {
        const texts = [min, max].map((value) => clcoll.format(value, digits));
        return min < max && texts[0] === texts[1] && digits < 17 ? clcoll.formatRange({min, max}, digits + 1) : texts;
    };

    /** Tells of whole numbers from `min` to `max` that a page, which holds doubles, may have rounded. */
    clcoll.warnOfRounding = (parent, {min, max}) => {
        const size = Math.max(-min, max);
        if (!(size > Number.MAX_SAFE_INTEGER)) return;
        const unit = clcoll.format(2 ** (BigInt(size).toString(2).length - 53));
        parent.append(element("p", {class: "warning rounded"},
            `Integers beyond 2^53 are rounded, here to multiples of up to ${unit}, so unequal ones may look alike.`));
    };

    /** "1 element", "2,048 elements". */
    clcoll.count = (n, noun, plural = noun + "s") => `${clcoll.format(n)} ${n === 1 ? noun : plural}`;

    /** Lets a click, or Tab and then Enter or Space, call `pick`. Links inside `target` keep their own meaning. */
    clcoll.choosable = (target, pick) => {
        target.classList.add("choosable");
        target.tabIndex = 0;
        target.addEventListener("click", (event) => { if (!event.target.closest("a")) pick(); });
        target.addEventListener("keydown", (event) => {
            if (event.target !== target || !["Enter", " "].includes(event.key)) return;
            event.preventDefault();
            pick();
        });
        return target;
    };

    const choices = history.state ?? {};
    const keepChoices = () => history.replaceState(choices, "");
    // Following a link within the page makes a new entry of the history, which starts with no state.
    for (const event of ["change", "click", "keyup", "pointerup", "popstate"]) addEventListener(event, keepChoices);

    /**
     * An object for what is chosen in a section, whose members outlast a reload. The page may have been made anew by
     * then, so check that they are still in range.
     */
    clcoll.choicesOf = (parent) => {
        const {id, dataset} = parent.closest("section");
        return choices[`${id} ${dataset.title}`] ??= {};
    };

    // Each function below appends to `parent`, and returns what it appended.

    clcoll.note = (parent, text) => parent.appendChild(element("p", {class: "note"}, text));

    /** `columns` are the headings. A cell is text, a number or a node. */
    clcoll.table = (parent, {columns, rows}) => {
        const cell = (tag) => (value) => element(tag, {}, typeof value === "number" ? clcoll.format(value) : value);
        return parent.appendChild(element("table", {},
            element("thead", {}, element("tr", {}, ...columns.map(cell("th")))),
            element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell("td")))))));
    };

    /** `entries` are {name, color}. */
    clcoll.legend = (parent, entries) => parent.appendChild(element("div", {class: "legend"},
        ...entries.map(({name, color}) => {
            const swatch = element("span", {class: "swatch"});
            swatch.style.background = color;
            return element("span", {}, swatch, name);
        })));

    /**
     * Chooses a whole number from `min` to `max`, shown as `describe(value)`, and calls `onChange(value)`. Tests find
     * it as input[name=...]. What is returned has `set(value)`, which does not call back. Put controls in a .controls.
     */
    clcoll.slider = (parent, {label, name = label, min = 0, max, value = min, describe = clcoll.format, onChange}) => {
        const shown = element("output");
        const input = element("input", {type: "range", name, min, max, oninput: () => {
            control.set(input.valueAsNumber);
            onChange(input.valueAsNumber);
        }});
        const control = element("label", {class: "control"}, label, input, shown);
        control.set = (to) => {
            input.value = to;
            shown.textContent = describe(to);
        };
        control.set(value);
        return parent.appendChild(control);
    };

    /** Like a slider, over the positions of the texts in `options`. Tests find it as select[name=...]. */
    clcoll.choice = (parent, {label, name = label, options, value = 0, onChange}) => {
        const select = element("select", {name, onchange: () => onChange(select.selectedIndex)},
            ...options.map((text, position) => element("option", {value: position}, text)));
        const control = element("label", {class: "control"}, label, select);
        control.set = (to) => { select.selectedIndex = to; };
        control.set(value);
        return parent.appendChild(control);
    };

    clcoll.register("text", (section, parent) => parent.append(element("p", {}, section.text ?? "")));
    clcoll.register("table", (section, parent) => clcoll.table(parent, section));

    clcoll.show = () => {
        const whole = JSON.parse(document.getElementById("document").textContent);
        const sections = whole.sections ?? [];
        document.title = whole.title ?? "clcoll";
        const header = document.body.appendChild(element("header", {}, element("h1", {}, document.title)));
        for (const text of whole.notes ?? []) clcoll.note(header, text);
        const contents = header.appendChild(element("nav"));

        sections.forEach((section, position) => {
            const id = `section-${position}`;
            const title = section.title ?? section.kind;
            if (sections.length > 2) contents.append(element("a", {href: `#${id}`}, title));
            const parent = element("section", {id, "data-kind": section.kind, "data-title": title},
                element("h2", {}, title));
            document.body.append(parent);
            for (const text of section.notes ?? []) clcoll.note(parent, text);
            // One faulty section must not take the others with it.
            try {
                if (!kinds.has(section.kind)) throw new Error(`no section kind is named "${section.kind}"`);
                kinds.get(section.kind)(section, parent, whole);
            } catch (error) {
                parent.append(element("p", {class: "warning"}, `This could not be drawn: ${error.message}`));
                reportError(error);
            }
        });
    };
}
