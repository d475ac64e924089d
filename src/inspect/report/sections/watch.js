// The section of one watched name.
"use strict";
{
    const {element, format, count} = clcoll;

    const tellOfSampling = (parent, run) => {
        const {stride, stepStride, noun} = run;
        const kept = [
            stride > 1 && (run.columns ? `1 in ${format(stride)} rows and columns` : `1 in ${format(stride)} ${noun}s`),
            stepStride > 1 && `1 in ${format(stepStride)} steps of each loop`,
            run.isCutShort && "only as many as fit",
        ].filter(Boolean);
        if (kept.length) {
            clcoll
                .note(
                    parent,
                    `Sampled: the pictures, least, greatest and mean are of ${format(run.values.length)} ` +
                        `values, ${kept.join(" and ")}. NaNs and infinities are counted over all.`,
                )
                .classList.add("sampling");
        }
        if (run.isTable) {
            clcoll.note(
                parent,
                "A later operation reads this at positions that it computes, so every element is shown, " +
                    "whether or not it was read.",
            );
        }
        if (run.hasFailed) {
            parent.append(
                element(
                    "p",
                    {class: "warning"},
                    "The function or an input met a bad index or divided by " +
                        "zero. That gives 0 and ends the loops around it, so some values are zero or missing.",
                ),
            );
        }
    };

    const drawRun = (parent, run, name, choices) => {
        if (run.count < run.whole) {
            const last = run.first + run.count - 1;
            const range = `elements ${format(run.first)} to ${format(last)} of ${format(run.whole)}`;
            const text = run.isOfRank
                ? `Only this rank's part: ${range}. The other ranks' pages have theirs.`
                : `Only device ${run.device}'s part: ${range}. Each other part is a run of its own.`;
            clcoll.note(parent, text).classList.add("part");
        }
        tellOfSampling(parent, run);
        const finite = run.values.filter(Number.isFinite);
        const mean = finite.reduce((total, value) => total + value / finite.length, 0);
        clcoll.table(parent, {
            columns: ["type", `${run.noun}s`, "times reached", "least", "greatest", "mean", "NaN", "infinite"],
            rows: [
                [
                    run.type,
                    run.count,
                    run.reached,
                    ...(finite.length ? [...clcoll.formatRange(run.range), mean] : Array(3).fill("none")),
                    run.nans,
                    run.infinities,
                ],
            ],
        });
        if (!run.values.length) return;
        if (report.isWideInteger(run.type)) clcoll.warnOfRounding(parent, run.range);
        if (run.steps.length) {
            clcoll.note(
                parent,
                "An element reaches this watch several times. A step is one of those times, named by the " +
                    "variable of each loop around it. Choose an element and a step with the sliders, or click in a " +
                    "picture.",
            );
        }
        const controls = run.steps.length ? report.controls(parent) : undefined;
        const pictures = report.row(parent);
        const histogram = clcoll.histogram(pictures, {
            values: run.values,
            xLabel: name,
            yLabel: "values",
            caption: "How the values are spread",
        });
        if (!controls) {
            report.drawOverElements(pictures, run, name, 0);
            pictures.append(histogram.figure);
            return;
        }
        let [e, s] = run.mostTelling();
        [e, s] = [report.kept(choices.element, run.elements.length, e), report.kept(choices.step, run.stepCount, s)];
        const choose = (element, step) => {
            Object.assign(choices, {element, step});
            draw(element, step);
        };
        const draw = (toElement, toStep) => {
            elementSlider.set((e = toElement));
            stepSlider.set((s = toStep));
            pictures.replaceChildren();
            report.drawOverElements(pictures, run, name, s, e, (to) => choose(to, s));
            report.drawOverSteps(pictures, run, name, e, s, (to) => choose(e, to));
            pictures.append(histogram.figure);
        };
        const elementSlider = clcoll.slider(controls, {
            label: "Element",
            name: "element",
            max: run.elements.length - 1,
            describe: (k) => run.elementName(k),
            onChange: (to) => choose(to, s),
        });
        const stepSlider = clcoll.slider(controls, {
            label: "Step",
            name: "step",
            max: run.stepCount - 1,
            describe: (k) => run.stepName(k),
            onChange: (to) => choose(e, to),
        });
        draw(e, s);
    };

    clcoll.register("watch", (section, parent) => {
        const {runs, runCount, runStride, firstBadRun, remarks} = section;
        // The name is also an axis label, which has little room.
        const name = section.title.length > 24 ? "value" : section.title;
        report.excerpt(parent, "Watched", section.excerpt);
        for (const remark of remarks) parent.append(element("p", {class: "warning"}, remark));
        if (runCount > 0 && section.reached === 0) clcoll.note(parent, "Its function ran, but no element reached it.");
        if (runCount > 1) {
            clcoll.note(
                parent,
                `Its function ran ${format(runCount)} times, and reached it ${count(section.reached, "time")}.` +
                    (runStride > 1 ? ` 1 in ${format(runStride)} runs is shown.` : ""),
            );
        }
        const badRun = runs.findIndex((run) => run.device && run.run === firstBadRun);
        report.warnOfNotFinite(
            parent,
            section,
            report.elementName(section.firstNotFinite, runs[badRun]?.columns) +
                (runCount > 1 ? ` of run ${format(firstBadRun + 1)}` : ""),
        );
        if (!runs.length) return;
        const plain = runs.find((run) => !run.device);
        if (plain) report.warnOfNotFinite(parent, plain, `call ${format(plain.firstNotFinite)} on the host`);

        const view = element("div"), choices = clcoll.choicesOf(parent);
        const show = (k) => {
            view.replaceChildren();
            drawRun(view, new report.Run(runs[k]), name, choices);
        };
        const describe = ({run, device, first, count: n}) =>
            !device
                ? "plain values on the host"
                : `run ${format(run + 1)}: elements ${format(first)} to ${format(first + n - 1)}, on device ${device}`;
        const value = report.kept(choices.run, runs.length, Math.max(badRun, 0));
        if (runs.length > 1 || runCount > 1)
            clcoll.choice(report.controls(parent), {
                label: "Show",
                name: "run",
                options: runs.map(describe),
                value,
                onChange: (run) => {
                    Object.assign(choices, {run, element: undefined, step: undefined});
                    show(run);
                },
            });
        else if (plain) clcoll.note(parent, "These are plain values, from calls on the host.");
        parent.append(view);
        show(value);
    });
}
