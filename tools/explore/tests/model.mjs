// The rules by which work-items meet, banks conflict and accesses race.

import assert from "node:assert/strict";
import {armsByWarp, launchesOf, numbers, range, run, source} from "./support.mjs";

run([source("model.lua")]);
const [flow, banks, races] = launchesOf("model.html");

{
    const branches = (text) => flow.stepsAt(text, "branch");
    const [negated] = branches("!(i < 8"), [choice] = branches("switch"), [ternary] = branches("i > 60");
    assert.deepEqual(branches("!(i < 8").map((step) => armsByWarp(step, 2)), [[[24, 8], [8, 24]]]);
    assert.deepEqual(choice.arms, ["case 0, case 1", "case 3", "default"]);
    assert.deepEqual(armsByWarp(choice, 2), [[16, 8, 8], [16, 8, 8]]);
    assert.deepEqual([ternary.parent, armsByWarp(ternary, 2)], [choice.site, [[0, 16], [1, 15]]]);

    // A function's branch is nested in each of its calls.
    const inHelper = flow.steps.filter((step) => step.line === 4);
    assert.deepEqual(inHelper.map((step) => [step.parent, step.parentArm, step.taken]),
                     [[negated.site, 0, [4, 28]], [ternary.site, 1, [2, 29]]]);
    // Those that `continue` wait for the others.
    assert.deepEqual(branches("while (pass < 2)").map((step) => step.items.length), [64, 64, 64]);
    assert.deepEqual(flow.stepsAt("out[i] = pass", "write").map((step) => step.items.length), [32, 32]);
    const loop = branches("while (++pass");
    assert.deepEqual(loop.map((step) => armsByWarp(step, 1)), [[[32, 0]], [[16, 16]], [[0, 16]]]);
    assert.deepEqual(["pass == 3", "i == 63", "i == 62", "i == 61"].map((text) => branches(text)[0].parent),
                     [loop[0].site, -1, branches("i == 63")[0].site, -1]);
    // With constant arms, clang makes no jump.
    const [guard, constants] = branches("? 1 : 2");
    assert.deepEqual([constants.form, constants.parent, armsByWarp(constants, 2)],
                     ["?:", guard.site, [[5, 27], [0, 16]]]);
    assert.deepEqual(flow.stepsAt("@watch n", "watch").map((step) => step.items), [range(63)]);
}

{
    const ways = (text, kind) => banks.stepsAt(text, kind).map((step) => step.ways[0]);
    assert.deepEqual([ways("wide[i] =", "write"), ways("bytes[i] =", "write"), ways("= words[0]", "read")],
        [[1], [1], [1]]);
    assert.deepEqual([ways("i % 2 * 32", "read"), ways("wide[2 * i", "read"), ways("atomic_inc", "atomic")],
        [[2], [2], [32]]);
    assert.equal(banks.total("racing"), 0);

    // Watching is no access.
    assert.deepEqual(banks.stepsAt("@watch words", "read"), []);
    const watched = (text) => numbers(banks.stepsAt(text, "watch")[0].values);
    assert.deepEqual(watched("@watch words"), range(32).map((i) => i < 16 ? 2 * i : 0));
    assert.deepEqual(watched("(-i, i)").slice(2, 6), [-1, 1, -2, 2]);
    assert.equal(watched("~0UL")[0], 2 ** 64);
    assert.deepEqual(watched("sqrt").slice(0, 3), [NaN, 0, 1]);
    const [counters, bytes, wide] = banks.groups[0].snapshots;
    assert.deepEqual([numbers(counters.values)[1], counters.unwritten], [32, [0, 1]]);
    assert.deepEqual([numbers(bytes.values).slice(0, 32), bytes.unwritten], [range(32, 200), [32, 64]]);
    assert.deepEqual(numbers(wide.values), range(128).map((k) => k >> 2));
}

{
    const racing = (text, kind) => races.stepsAt(text, kind).flatMap((step) => step.racing).length;
    assert.deepEqual([racing("same =", "write"), racing("differing =", "write")], [0, 32]);
    // That barrier does not fence local memory.
    assert.deepEqual([racing("unfenced[i] =", "write"), racing("i ^ 1", "read"), racing("i ^ 1", "write")],
        [32, 32, 0]);
    assert.deepEqual([racing("out[32]", "read"), racing("out[32]", "write")], [0, 32]);
    assert.deepEqual(numbers(races.groups[0].snapshots[0].values), range(32).map((i) => i ^ 1));
}

// On 16 banks, a half-warp of neighbouring words is one turn.
run(["--warp", "16", "--banks", "16", "-o", "narrow.html", source("model.lua")]);
const narrow = launchesOf("narrow.html")[1];
assert.deepEqual([narrow.stepsAt("words[i] =", "write")[0].ways, narrow.stepsAt("atomic_inc", "atomic")[0].ways],
    [[1, 1], [16, 16]]);
