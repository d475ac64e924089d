// The recorded values of one run of a watch.
"use strict";
{
    const {format, numbers, extent} = clcoll;

    /** The values of one run, by the positions of an element and a step in their lists. */
    report.Run = class {
        constructor(facts) {
            Object.assign(this, facts);
            for (const name of ["elements", "values", "starts", "stepOf"])
                this[name] = facts[name] && numbers(facts[name]);
            this.steps = facts.steps.map(numbers);
            this.stepCount = this.steps[0]?.length ?? 1;
            this.noun = this.device ? "element" : "call";
            const loopNames = [[], ["step"], ["outer step", "inner step"]][this.loops];
            this.axisNames = this.steps.map((_, k) =>
                k === this.loops ? "call" : (loopNames?.[k] ?? `step of loop ${k + 1}`),
            );
            this.range = extent(this.values);
        }

        /** Calls `visit(element, step, value)` for the elements from `from` to `to`. */
        forEach(visit, from = 0, to = this.elements.length) {
            const start = (e) => (this.starts ? (this.starts[e] ?? this.values.length) : e * this.stepCount);
            for (let e = from; e < to; ++e) {
                for (let k = start(e); k < start(e + 1); ++k)
                    visit(e, this.stepOf?.[k] ?? k - start(e), this.values[k]);
            }
        }

        /** These two give {at, values}, where `at` has positions in the other list. */
        ofStep(step) {
            const found = {at: [], values: []};
            this.forEach((e, s, value) => {
                if (s !== step) return;
                found.at.push(e);
                found.values.push(value);
            });
            return found;
        }

        ofElement(wanted) {
            const found = {at: [], values: []};
            this.forEach(
                (e, s, value) => {
                    found.at.push(s);
                    found.values.push(value);
                },
                wanted,
                wanted + 1,
            );
            return found;
        }

        /** Where to begin: at a value that is not finite, or else where the values differ most. */
        mostTelling() {
            const spreads = (size) => ({
                low: new Float64Array(size).fill(Infinity),
                high: new Float64Array(size).fill(-Infinity),
            });
            const byElement = spreads(this.elements.length),
                byStep = spreads(this.stepCount);
            const note = ({low, high}, k, value) => {
                low[k] = Math.min(low[k], value);
                high[k] = Math.max(high[k], value);
            };
            let bad;
            this.forEach((e, s, value) => {
                if (!Number.isFinite(value)) bad ??= [e, s];
                note(byElement, e, value);
                note(byStep, s, value);
            });
            // Of those that are nearly as good, the middle one is least likely to be a special case.
            const widest = ({low, high}) => {
                const spread = low.map((least, k) => high[k] - least),
                    most = extent(spread).max;
                const good = [...spread.keys()].filter((k) => spread[k] >= 0.99 * most);
                return good[good.length >> 1] ?? 0;
            };
            return bad ?? [widest(byElement), widest(byStep)];
        }

        elementName(e) {
            return this.device
                ? report.elementName(this.elements[e], this.columns)
                : `call ${format(this.elements[e])}`;
        }
        stepName(s) {
            return this.steps.map((axis, k) => `${this.axisNames[k]} ${format(axis[s])}`).join(", ");
        }
    };
}
