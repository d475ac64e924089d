// Checks the pages of Report and the file of CLCOLL_TRACE. It leaves them, and screenshots, in the current folder.
// Usage: node report.mjs CLCOLL_TESTS [CLCOLL_GRIDS]

import assert from "node:assert/strict";
import {execFileSync} from "node:child_process";
import fs from "node:fs";
import {withPage} from "./browser.mjs";

const [tests, grids] = process.argv.slice(2);
const run = (program, args, env) => execFileSync(program, args, {env: {...process.env, ...env}, stdio: "inherit"});
const titled = (title) => `section[data-title=${JSON.stringify(title)}]`;
const cells = (page, parent) => page.texts(`${parent} tbody td`);

/** Checks what Perfetto relies on, and gives the slices and the arrows between them. */
function readTrace(file) {
    const {traceEvents} = JSON.parse(new TextDecoder("utf-8", {fatal: true}).decode(fs.readFileSync(file)));
    const having = (phase) => traceEvents.filter((event) => event.ph === phase);
    const onRow = (list, {pid, tid}) => list.filter((event) => event.pid === pid && event.tid === tid);
    const slices = having("X");
    for (const slice of slices) {
        slice.row = onRow(having("M"), slice).find((event) => event.name === "thread_name").args.name;
        assert.ok(slice.ts >= 0 && slice.dur > 0);
        const inside = onRow(slices, slice).filter(({ts}) => ts >= slice.ts && ts < slice.ts + slice.dur - 0.005);
        assert.ok(inside.length <= 1, `${slice.name} overlaps another slice`);
    }
    const sliceAround = (end) => onRow(slices, end).find(({ts, dur}) => ts < end.ts && end.ts < ts + dur);
    const arrows = having("s").map((tail) => {
        const head = having("f").find(({id}) => id === tail.id);
        assert.ok(tail.ts < head.ts && sliceAround(tail) && sliceAround(head), `arrow ${tail.id} is loose`);
        return [sliceAround(tail), sliceAround(head)];
    });
    return {slices, arrows};
}

function checkTrace() {
    const {slices, arrows} = readTrace("trace.json");
    const twice = slices.find(({name}) => name.startsWith("twice"));
    assert.match(twice.row, /^queue \d$/);
    assert.ok(
        slices.some(({cat, name, row}) => cat === "build" && name.endsWith(twice.name.slice(5)) && row === "thread 1"),
    );
    assert.ok(arrows.some(([from, to]) => from === twice && to.name.startsWith("map")));
    assert.ok(arrows.some(([from, to]) => from.cat === "launch" && to.name.startsWith("wait for queue")));
    const large = slices.filter(({name, args}) => name.startsWith("map") && args.bytes === 8 << 20);
    assert.equal(large.length, 2);
    assert.ok(Math.abs(large[0].args["GB/s"] * large[0].dur * 1000 - (8 << 20)) < 1);
    assert.ok(
        slices.some(({cat, row, args}) => cat === "upload" && row.startsWith("uploads") && args.bytes >= 1 << 20),
    );
}

async function checkSmallPage(page) {
    const hostile = "</script><!-- \"'\\ <img src=x onerror=alert(1)> \ufffd";
    assert.equal(await page.text("h1"), hostile);
    assert.deepEqual(await page.texts("h2"), [
        hostile,
        "pairs",
        "empty",
        "stepped",
        `plain ${hostile}`,
        "wide",
        "Kernels",
        "Timeline",
    ]);
    assert.deepEqual(await page.texts("img"), []);
    assert.deepEqual(await cells(page, "#section-0"), ["value", "float", "4", "3", "7", "5", "1", "1"]);
    assert.equal(await page.text(`${titled("stepped")} .warning`), "1 NaN and 1 infinity; the first is at element 1.");
    assert.match(await page.text(titled("empty")), /no elements/);
    assert.match(await page.text(`${titled("wide")} .rounded`), /beyond 2\^53 .* up to 256,/);
    assert.equal(new Set((await cells(page, titled("wide"))).slice(3, 5)).size, 2);

    await page.set(`${titled("pairs")} select[name=field]`, 1);
    await page.hover(`${titled("pairs")} .plot canvas`, 0.9);
    assert.equal(await page.text(`${titled("pairs")} .plot .readout`), "element 1: field 1 = -1e+308");

    const kernels = await page.texts(".kernel-list tbody td:first-child");
    const choose = (name) =>
        page.click(`.kernel-list tbody tr:nth-child(${kernels.findIndex((one) => one.startsWith(name)) + 1})`);
    assert.equal(kernels.length, 2);
    await choose("twice");
    assert.equal(await page.text(".kernel-source .line .code"), `// ${hostile}`);
    await choose("map");
    assert.deepEqual(await page.texts(".plan li"), ["read 4 elements (float)", "map with 1 operation"]);
    assert.match(await page.text(".kernel-source .chosen"), /compute\(/);
    await page.screenshot("small.png");
}

async function checkTimeline(page) {
    const ticks = () => page.texts(".events .x-tick");
    const whole = await ticks();
    assert.ok((await page.texts(".events .y-tick")).some((row) => /^device \d, queue 1$/.test(row)));
    // After an upload and the wait for it.
    await page.set("input[name=event]", 2);
    const [name, row] = await cells(page, ".event");
    assert.deepEqual([name, row], ["build (kernel 1)", "host, thread 1"]);
    await page.drag(".events canvas", 0.2, 0.4);
    assert.notDeepEqual(await ticks(), whole);
    await page.click("button[name=all]");
    assert.deepEqual(await ticks(), whole);

    // Zoomed in on an event, the middle of its row is that event.
    await page.click("button[name=zoom]");
    const chosen = await cells(page, ".event");
    const rows = await page.texts(".events .y-tick");
    await page.set("input[name=event]", 1);
    assert.notDeepEqual(await cells(page, ".event"), chosen);
    await page.click(".events canvas", 0.5, (rows.indexOf(row) + 0.5) / rows.length);
    assert.deepEqual(await cells(page, ".event"), chosen);

    // A build shows its kernel's source, as each launch does. Other events have none.
    assert.match(await page.text(".event .source"), /kernel void twice/);
    const sources = {};
    for (let event = await page.on("input[name=event]", (input) => Number(input.max)); event >= 0; --event) {
        await page.set("input[name=event]", event);
        sources[(await cells(page, ".event"))[0].split(" ")[0]] = (await page.texts(".event .source")).join();
    }
    assert.match(sources.twice, /kernel void twice/);
    assert.match(sources.map, /compute\(/);
    assert.equal(sources.upload, "");
}

async function checkStepsPage(page) {
    const rows = await page.evaluate(() =>
        [...document.querySelectorAll(".kernel-list tbody tr")].map((row) => [...row.cells].map((c) => c.textContent)));
    const sort = rows.filter(([title]) => title.startsWith("radix sort"));
    const names = sort.map(([title]) => title.replace(/ \(kernel.*/, ""));
    const launched = readTrace("trace.json").slices.filter(({cat, name}) => cat === "launch" && /^radix/.test(name));
    assert.deepEqual(sort.map(([title]) => title).sort(), launched.map(({name}) => name).sort());
    assert.ok(sort.every((row) => row[2] === "1"));
    for (const step of ["survey", "plan", "move, byte 3"]) assert.ok(names.includes(`radix sort: ${step}`), step);
    assert.match(await page.text(titled("Kernels")), /GB\/s counts .* an array that a parallel_for stores to/);

    const watched = titled("doubled");
    const highestTick = async (figure) =>
        Math.max(...(await page.texts(`${watched} ${figure} .y-tick`)).map((text) => Number(text.replace(/,/g, ""))));
    await page.set(`${watched} input[name=element]`, 1);
    await page.set(`${watched} input[name=step]`, 1);
    assert.equal(await highestTick(".over-steps"), 8);
    assert.ok((await highestTick(".over-elements")) < 8);
    assert.match(await page.text(`${watched} .absence`), /loop has ended.* after step 2\.$/);
    await page.set(`${watched} input[name=step]`, 9);
    assert.match(await page.text(`${watched} .absence`), /after step 2\. It has no value at step 9\.$/);
    assert.doesNotMatch(await page.text(`${watched} .over-steps .legend`), /chosen step/);

    // The keyboard reaches the next kernel, and that choice and the others outlast a link and a reload.
    await page.on(".kernel-list tbody tr", (row) => row.focus());
    for (const key of ["Tab", "Enter"]) await page.press(key);
    await page.click("nav a");
    await page.reload();
    assert.equal(await page.text(".kernel-list .chosen td"), rows[1][0]);
    assert.deepEqual(await page.texts(`${watched} output`), ["element 1", "step 9"]);
    await page.screenshot("steps.png");
    await page.set(`${watched} input[name=element]`, 2);
    assert.deepEqual(await page.texts(".absence"), []);
}

async function checkLargePage(page) {
    assert.ok(fs.statSync("large.html").size < 10e6);
    assert.equal(await page.text(`${titled("plot")} .warning`), "1 NaN; the first is at element 777,777.");
    assert.equal(await page.text(`${titled("image")} .warning`), "1 NaN; the first is at row 759, column 561.");
    assert.deepEqual((await cells(page, titled("plot"))).slice(2, 5), ["1,048,576", "2", "1,048,577"]);
    assert.match(await page.text(`${titled("plot")} .plot .legend`), /NaN/);
    assert.match(await page.text(`${titled("image")} .image .legend`), /NaN/);
    assert.match(await page.text(titled("image")), /mean of \d by \d elements/);
    const counts = (await page.document()).sections[0].fields[0].histogram.counts;
    assert.equal(
        counts.reduce((a, b) => a + b),
        (1 << 20) - 1,
    );

    const watched = titled("stepped");
    assert.match(await page.text(`${watched} .sampling`), /^Sampled: .* 1 in \d+ elements/);
    assert.equal(await page.text(`${watched} .warning`), "2 NaNs; the first is at element 777,777 of run 1.");
    assert.match(await page.text(`${watched} .over-elements .legend`), /NaN/);
    assert.equal((await cells(page, watched))[3], "1");
    await page.set(`${watched} select[name=run]`, 1);
    assert.equal((await cells(page, watched))[3], "2");
    await page.screenshot("large.png");
}

async function checkBilateralPage(page) {
    const [spatial, range] = [titled("spatial weight"), titled("range weight")];
    /** The weight that the chosen pixel gives to the one `dy` down and `dx` to the right. */
    const weight = async (section, dy, dx) => {
        await page.hover(`${section} .image.over-steps canvas`, (dx + 4.5) / 9, (dy + 4.5) / 9);
        const readout = await page.text(`${section} .image.over-steps .readout`);
        assert.ok(readout.startsWith(`outer step ${dy}, inner step ${dx}:`), readout);
        return Number(readout.split("= ")[1]);
    };
    await page.screenshot("bilateral.png");
    await page.screenshot("range_weight.png", range);
    assert.deepEqual(await page.texts(".sampling"), []);
    assert.equal((await cells(page, spatial))[2], (45 * 70 * 81).toLocaleString("en-US"));
    for (const [dy, dx] of [
        [0, 0],
        [1, -2],
        [-4, 4],
    ])
        assert.ok(Math.abs((await weight(spatial, dy, dx)) - Math.exp(-(dy * dy + dx * dx) / 8)) < 1e-4);

    // The picture is dark up to column 32 and bright from there on.
    const plotBefore = await page.picture(`${range} .plot.over-steps canvas`);
    await page.click(`${range} .over-elements canvas`, 32.5 / 70, 10.5 / 45);
    assert.equal(await page.text(`${range} input[name=element] + output`), "row 10, column 32");
    assert.notEqual(await page.picture(`${range} .plot.over-steps canvas`), plotBefore);
    assert.ok((await weight(range, 0, -1)) > 0.4 && (await weight(range, 0, 1)) < 0.001);
    await page.set(`${range} input[name=element]`, 10 * 70 + 33);
    assert.ok((await weight(range, 0, -1)) < 0.001 && (await weight(range, 0, 1)) > 0.4);
    const imageBefore = await page.picture(`${range} .over-elements canvas`);
    await page.set(`${range} input[name=step]`, 40);
    assert.equal(await page.text(`${range} input[name=step] + output`), "outer step 0, inner step 0");
    assert.notEqual(await page.picture(`${range} .over-elements canvas`), imageBefore);

    const lineWith = (text) =>
        fs
            .readFileSync(new URL("../../examples/grids/bilateral.hpp", import.meta.url), "utf8")
            .split("\n")
            .findIndex((line) => line.includes(text)) + 1;
    assert.equal(await page.text(`${range} summary`), `Watched at bilateral.hpp:${lineWith('"range weight"')}`);
    const launch = readTrace("bilateral.json").slices.find(({name}) => name.startsWith("map over a grid"));
    assert.ok(launch.args.source.endsWith(`bilateral.hpp:${lineWith("after = filter(")}`), launch.args.source);
    assert.match(launch.args.plan, /stencil of radius 4/);
}

run(tests, [], {CLCOLL_TEST_CHILD: "write_pages", CLCOLL_TRACE: "trace.json"});
checkTrace();
if (grids) run(grids, ["weights", "bilateral.html"], {CLCOLL_TRACE: "bilateral.json"});

await withPage("small.html", async (page) => {
    await checkSmallPage(page);
    await page.open("large.html");
    await checkLargePage(page);
    await page.open("small.html");
    await checkTimeline(page);
    await page.open("steps.html");
    await checkStepsPage(page);
    if (grids) {
        await page.open("bilateral.html");
        await checkBilateralPage(page);
    }

    await page.resize(420, 800);
    for (const name of ["small", "large", "steps", ...(grids ? ["bilateral"] : [])]) {
        await page.open(`${name}.html`);
        await page.checkFitsWidth();
    }
    await page.screenshot("narrow.png");

    // The driver must notice what it is there for.
    for (const [fault, expected] of [
        ["<script>missing()</script>", /script error/],
        ["<img src=missing.png>", /request for/],
    ]) {
        fs.writeFileSync("faulty.html", fault);
        await assert.rejects(page.open("faulty.html"), expected);
    }
    await page.check().catch(() => {});
});
console.log("The pages and the trace are as expected.");
