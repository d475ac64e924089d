// The examples' counts, against values worked out by hand or by plain loops.

import assert from "node:assert/strict";
import {armsByWarp, documentOf, launchesOf, numbers, range, run, source, sum} from "./support.mjs";

const near = (a, b) => assert.ok(Math.abs(a - b) <= 1e-4 * Math.max(1, Math.abs(b)), `${a} is not ${b}`);

{
    const said = run([source("../examples/reduce.lua"), "2"]);
    const [strided, sequential, racy] = launchesOf("reduce.html");
    const strides = [1, 2, 4, 8, 16, 32, 64, 128];

    const writes = strided.stepsAt("+=", "write");
    assert.deepEqual(writes.map((step) => step.at), strides.map((s) => range(128 / s).map((tid) => 4 * 2 * s * tid)));
    // Words 2s apart lie in 16 / s banks, or in one. A warp has 32 of them until only 128 / s are left.
    assert.deepEqual(writes.map((step) => step.ways), [[2, 2, 2, 2], [4, 4], [8], [8], [8], [4], [2], [1]]);
    // Two groups, each with two reads and a write.
    assert.equal(strided.total("conflicts"), 2 * 3 * (4 * 1 + 2 * 3 + 7 + 7 + 7 + 3 + 1));
    assert.deepEqual([strided, racy].map(({steps}) => steps.filter((step) => step.kind === "barrier").length), [9, 1]);
    assert.deepEqual(sequential.stepsAt("+=", "write").map((step) => step.at),
                     strides.map((s) => range(128 / s).map((tid) => 4 * tid)));
    assert.equal(sequential.total("conflicts"), 0);
    for (const launch of [strided, sequential]) assert.deepEqual([launch.total("racing"), launch.races], [0, []]);

    // With no barrier, work-item t < 128 writes word t, and in one pass another reads it, unless t is 0.
    const accesses = strides.flatMap((s) => range(s).flatMap((t) => [[t, t + s, false], [t, t, false], [t, t, true]]));
    const racing = accesses.filter(([item, word, writes]) =>
        accesses.some((other) => other[0] !== item && other[1] === word && (writes || other[2])));
    assert.equal(racy.total("racing"), 2 * racing.length);
    assert.deepEqual(racy.stepsAt("+=", "write")[0].racing, range(127, 1));
    assert.match(said, new RegExp(`reduce.cl:${racy.lineOf("+=")}: warning: race on byte \\d+ of 'sdata'`));
    assert.equal(said.match(/warning/g).length, 1);

    // At the start, after each of 8 barriers, and at the end.
    const snapshots = strided.groups[0].snapshots.map((one) => numbers(one.values));
    assert.equal(snapshots.length, 10);
    strides.forEach((s, pass) => near(snapshots[pass + 1][256 - 2 * s], sum(snapshots[0].slice(256 - 2 * s))));
    const sums = documentOf("reduce.html").sections.find(({kind}) => kind === "plot").series;
    for (const name of ["strided", "sequential"])
        near(numbers(sums.find((one) => one.name === name).y)[0], sum(snapshots[0]));
}

{
    run([source("../examples/collatz.lua")]);
    const [launch] = launchesOf("collatz.html");
    const counts = (text) => launch.stepsAt(text, "branch").map((step) => armsByWarp(step, 4));
    // Work-item i has n = i + 1, up to 100.
    assert.deepEqual(counts("i >= count"), [[[0, 32], [0, 32], [0, 32], [28, 4]]]);
    assert.deepEqual(counts("n % 2 == 1"), [[[16, 16], [16, 16], [16, 16], [2, 2]]]);
    assert.deepEqual(counts("n < 80"), [[[15, 1], [16, 0], [8, 8], [0, 2]]]);
    const multiples = (warp, of) => range(32, 32 * warp + 1).filter((n) => n <= 100 && n % of === 0).length;
    assert.deepEqual(counts("while"), [2, 4, 8, 16, 32, 64, 128].map((of) => range(4).map((warp) =>
        [multiples(warp, of), multiples(warp, Math.max(2, of / 2)) - multiples(warp, of)])));

    const [early, outer, inner, loop] =
        ["i >= count", "n % 2 == 1", "n < 80", "while"].map((text) => launch.stepsAt(text, "branch")[0]);
    assert.deepEqual([early, outer, inner, loop].map(({parent, parentArm}) => [parent, parentArm]),
                     [[-1, 0], [-1, 0], [outer.site, 0], [outer.site, 1]]);
    assert.deepEqual([early, outer, inner].map((step) => step.slowWarps), [1, 4, 2]);
}

{
    run(["--groups", "1", source("../examples/transpose.lua")]);
    const [direct, tiled, padded] = launchesOf("transpose.html");
    const each = (value) => new Array(8).fill(value);
    // A warp is two rows of 16. Down a column, that is 16 pairs of neighbouring floats.
    const [read] = direct.stepsAt("in[", "read"), [write] = direct.stepsAt("out[", "write");
    assert.deepEqual([read.sectors, read.needed, write.sectors, write.needed], [each(4), each(4), each(16), each(4)]);
    assert.deepEqual(tiled.stepsAt("out[", "write")[0].sectors, each(4));
    // Words 16x + y lie in 4 banks, and words 18x + y in all 32.
    const waysOfRead = ({steps}) => steps.find((step) => step.space === "local" && step.kind === "read").ways;
    assert.deepEqual([tiled, padded].map(waysOfRead), [each(8), each(1)]);
    const [{columns, unwritten, values}] = padded.groups[0].snapshots;
    assert.deepEqual([columns, unwritten.slice(0, 4), numbers(values)[9 * 18 + 5]], [18, [16, 18, 34, 36], 5 + 4]);
}

{
    run(["--groups", "2", source("../examples/bilateral.lua")]);
    const [launch] = launchesOf("bilateral.html");
    const noisy =
        numbers(documentOf("bilateral.html").sections.find(({kind}) => kind === "pictures").pictures[0].values);
    const [spatial, similar] = ["spatial", "range"].map((name) => launch.stepsAt(`@watch ${name}`, "watch"));
    assert.deepEqual([spatial.length, similar.length], [49, 49]);
    const weights = range(49).map((k) => {
        const dx = k % 7 - 3, dy = Math.floor(k / 7) - 3,
            unlike = (noisy[(4 + dy) * 32 + 4 + dx] - noisy[4 * 32 + 4]) / 0.15;
        const expected = [Math.exp(-(dx * dx + dy * dy) / 8), Math.exp(-unlike * unlike / 2)];
        [spatial, similar].forEach((steps, which) => near(numbers(steps[k].values)[4 * 8 + 4], expected[which]));
        return expected[0] * expected[1];
    });
    near(numbers(launch.overviews.at(-1).values)[4 * 32 + 4], sum(weights));
}
