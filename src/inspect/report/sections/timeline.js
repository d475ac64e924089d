// What the host and each queue did over time.
"use strict";
{
    const {element, format, count, numbers, colors} = clcoll;
    const rowHeight = 30,
        mostArrows = 150,
        arrowColor = "#1c243099",
        chosenColor = "#e8001c";
    const styles = {
        launch: {name: "kernel runs", color: colors[0]},
        copy: {name: "copy or fill on the device", color: colors[5]},
        upload: {name: "upload", color: colors[2]},
        download: {name: "download", color: colors[3]},
        build: {name: "kernel is compiled", color: colors[4]},
        "cache load": {name: "kernel is loaded from the disk cache", color: colors[6]},
        wait: {name: "host waits", color: colors[1]},
        report: {name: "host works for this report", color: "#c3c8d0"},
    };
    styles.fill = styles.copy;

    /** With times in milliseconds. */
    const eventsOf = ({events, texts, arrows}) => {
        const of = Object.fromEntries(Object.entries(events).map(([name, column]) => [name, numbers(column)]));
        const list = Array.from(of.start, (start, k) => ({
            title: texts[of.title[k]],
            origin: texts[of.origin[k]],
            row: of.row[k],
            bytes: of.bytes[k],
            kernel: of.kernel[k],
            start: start / 1000,
            end: (start + of.duration[k]) / 1000,
            isEstimated: of.isEstimated[k],
            after: [],
            style: styles[texts[of.kind[k]]],
            isWait: texts[of.kind[k]] === "wait",
        }));
        const ends = numbers(arrows);
        for (let k = 0; k < ends.length; k += 2) list[ends[k + 1]].after.push(list[ends[k]]);
        return list.sort((a, b) => a.start - b.start);
    };

    const rateOf = ({bytes, start, end}) => (bytes ? format(bytes / (end - start) / 1e6, 3) : "");

    const drawArrow = (chart, from, to, color) => {
        const pen = chart.context;
        const [x0, y0] = [chart.x(from.end), chart.y(from.row)];
        const [x1, y1] = [chart.x(to.isWait ? to.end : to.start), chart.y(to.row)];
        const angle = Math.atan2(y1 - y0, x1 - x0);
        pen.strokeStyle = pen.fillStyle = color;
        pen.lineWidth = 1;
        pen.beginPath();
        pen.moveTo(x0, y0);
        pen.lineTo(x1, y1);
        pen.stroke();
        pen.beginPath();
        pen.moveTo(x1, y1);
        for (const turn of [-0.4, 0.4]) pen.lineTo(x1 - 7 * Math.cos(angle + turn), y1 - 7 * Math.sin(angle + turn));
        pen.fill();
    };

    const drawEvents = (chart, visible, chosen) => {
        const pen = chart.context;
        const boxOf = ({start, end, row}) => {
            const left = Math.max(chart.x(start), -5),
                right = Math.min(chart.x(end), chart.width + 5);
            return [left, chart.y(row) - rowHeight / 2 + 5, Math.max(right - left - 0.5, 2), rowHeight - 10];
        };
        pen.font = "12px system-ui, sans-serif";
        pen.textBaseline = "middle";
        for (const event of visible) {
            const [left, top, width, height] = boxOf(event);
            pen.fillStyle = event.style.color;
            pen.fillRect(left, top, width, height);
            pen.fillStyle = [styles.report, styles.wait, styles.copy].includes(event.style) ? "black" : "white";
            if (width > 30 && pen.measureText(event.title).width < width - 12)
                pen.fillText(event.title, Math.max(left, 0) + 4, top + height / 2);
        }
        // A wait for what had long been done would only add a long line.
        const arrows = visible.flatMap((to) =>
            to.after.filter((from) => !to.isWait || from.end > to.start).map((from) => [from, to]),
        );
        if (arrows.length <= mostArrows) arrows.forEach(([from, to]) => drawArrow(chart, from, to, arrowColor));
        for (const from of chosen.after) drawArrow(chart, from, chosen, chosenColor);
        pen.strokeStyle = chosenColor;
        pen.lineWidth = 2;
        const [left, top, width, height] = boxOf(chosen);
        if (visible.includes(chosen)) pen.strokeRect(left - 3, top - 3, width + 6, height + 6);
        return arrows.length <= mostArrows;
    };

    clcoll.register("timeline", (section, parent, {sections}) => {
        const {rows, devices, dropped, lacksLines} = section;
        const {sources} = sections.find(({kind}) => kind === "kernels");
        const events = eventsOf(section), choices = clcoll.choicesOf(parent);
        if (!events.length) return clcoll.note(parent, "Nothing ran while the report was open.");
        clcoll.note(
            parent,
            "Drag across the picture to zoom in, and click an event for its details and its kernel's source. " +
                Object.entries(devices)
                    .map(([device, name]) => `D${device.slice(1)} is ${name}.`)
                    .join(" "),
        );
        if (dropped) {
            parent.append(
                element(
                    "p",
                    {class: "warning"},
                    `This shows the first ${count(events.length, "event")}; ${format(dropped)} more are left out.`,
                ),
            );
        }
        if (lacksLines)
            clcoll.note(parent, "To see the line that caused each event, compile with -g.");
        if (events.some((event) => event.isEstimated)) {
            clcoll.note(
                parent,
                "A queue that is shared with other code does not profile. Its events end at measured " +
                    "times, but are shown to start as early as they could have.",
            );
        }

        const whole = {
            min: Math.min(0, events[0].start),
            max: clcoll.extent(events.map((event) => event.end)).max * 1.005,
        };
        const length = (event) => (event.style === styles.launch ? event.end - event.start : -1);
        let range = whole,
            chosen = events.reduce((best, event) => (length(event) > length(best) ? event : best));
        chosen = events[choices.event] ?? chosen;
        const legend = [...new Set(Object.values(styles))].filter((style) =>
            events.some((event) => event.style === style),
        );

        const controls = report.controls(parent);
        const view = parent.appendChild(element("div", {class: "events"}));
        const details = parent.appendChild(element("div", {class: "event"}));
        const around = ({start, end}) => ({min: start - (end - start), max: end + (end - start)});
        const slider = clcoll.slider(controls, {
            label: "Event",
            name: "event",
            max: events.length - 1,
            describe: (k) => `${format(k + 1)} of ${format(events.length)}`,
            onChange: (k) => draw(events[k].end < range.min || events[k].start > range.max ? whole : range, events[k]),
        });
        controls.append(
            element("button", {name: "zoom", onclick: () => draw(around(chosen), chosen)}, "Zoom to the event"),
            element("button", {name: "all", onclick: () => draw(whole, chosen)}, "Show all"),
        );

        const draw = (toRange, toChosen) => {
            [range, chosen] = [toRange, toChosen];
            slider.set(events.indexOf(chosen));
            if (view.hasChildNodes()) choices.event = events.indexOf(chosen);
            const visible = events.filter(({start, end}) => end >= range.min && start <= range.max);
            const eventAt = (x, y) => {
                const distance = ({start, end}) => Math.max(start - x, x - end, 0);
                const reach = (range.max - range.min) / 250;
                return visible
                    .filter((event) => event.row === Math.round(y) && distance(event) < reach)
                    .sort((a, b) => distance(a) - distance(b))[0];
            };
            view.replaceChildren();
            const chart = clcoll.chart(view, {
                x: {...range, label: "milliseconds since the report was opened"},
                y: {min: -0.5, max: rows.length - 0.5, down: true, ticks: rows.map((text, at) => ({at, text}))},
                width: view.clientWidth,
                height: rows.length * rowHeight,
                legend: [...legend, {name: "the chosen event", color: chosenColor}],
                hover: (x, y) => {
                    const event = eventAt(x, y);
                    return event && `${event.title}: ${format(event.end - event.start, 3)} ms`;
                },
            });
            chart.legend.append(
                element(
                    "span",
                    {},
                    drawEvents(chart, visible, chosen)
                        ? "\u2192 from an event to one that must follow it"
                        : "Zoom in to see the arrows of dependencies.",
                ),
            );

            let pressed;
            chart.canvas.addEventListener("pointerdown", (pointer) => {
                chart.canvas.setPointerCapture(pointer.pointerId);
                pressed = chart.valuesAt(pointer);
            });
            chart.canvas.addEventListener("pointerup", (pointer) => {
                if (!pressed) return;
                const [from, to] = [pressed[0], chart.valuesAt(pointer)[0]].sort((a, b) => a - b);
                if (chart.x(to) - chart.x(from) > 4 && to - from > 1e-6) draw({min: from, max: to}, chosen);
                else draw(range, eventAt(...pressed) ?? chosen);
            });

            details.replaceChildren();
            clcoll.table(details, {
                columns: ["chosen event", "where", "start (ms)", "took (ms)", "bytes", "GB/s", "caused by", "after"],
                rows: [
                    [
                        chosen.title,
                        rows[chosen.row],
                        format(chosen.start, 7),
                        format(chosen.end - chosen.start, 3),
                        chosen.bytes || "",
                        rateOf(chosen),
                        report.shortPlace(chosen.origin),
                        [...new Set(chosen.after.map((event) => event.title))].join(", "),
                    ],
                ],
            });
            if (!chosen.kernel) return;
            details.append(element("h3", {}, `The OpenCL C of kernel ${chosen.kernel}`));
            report.kernelSource(details, sources[chosen.kernel]);
        };
        draw(whole, chosen);
    });
}
