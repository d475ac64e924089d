// What a script can do, the text that pages must carry, and their size.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import {documentOf, folderWith, launchesOf, numbers, range, run} from "./support.mjs";

const odd = `</script><img src=x onerror=alert(1)> <!-- "double" 'single' \\ é`;
const kernels = [
    `// ${odd}`,
    "typedef struct { float scale, shift; } Line;",
    "kernel void shift(read_only image2d_t in, global float4* out, Line line, int2 corner) {",
    "\tconst int2 at = (int2)(get_global_id(0), get_global_id(1));",
    '\t@watch\tsizeof("</script>;\\"") ;',
    "\tout[at.y * 4 + at.x] = read_imagef(in, at + corner) * line.scale + line.shift;",
    "}",
    "kernel void number(global uint* out) {",
    "\tfor (int k = 0; k < 4; ++k) @watch (double16)(0.1);",
    "\tout[get_global_id(0)] = get_global_id(0);",
    "}"];
const folder = folderWith({
    "k.cl": "\uFEFF" + kernels.join("\r\n"),
    "settings.lua": "return {scale = 0.5}",
    "text.lua": [
        'array("uchar4", 5, 3):fill(function(x, y, c) return 40 * x + 10 * y + c end):save("made.png")',
        'local picture, out = image("made.png", "uchar4"), array("float4", 4, 2)',
        'assert(picture.width == 5 and picture.height == 3 and #picture == 60 and picture[4 * 7 + 1] == 91)',
        'local shift, line = kernel("k.cl", "shift"), array("float", {require("settings").scale, 0.25})',
        "for _ = 1, 3 do assert(shift:launch({4, 2}, {2, 2}, picture, out, line, {1, 1}) > 0) end",
        "assert(math.abs(out[4 * 5 + 2] - (102 / 255 * 0.5 + 0.25)) < 1e-6)",
        'local dice, seen = array("char", 200):random(-1, 1), {}',
        "for i = 0, #dice - 1 do seen[dice[i] + 2] = true end",
        "assert(#seen == 3 and seen[1] and seen[2])",
        'assert(array("long", {math.maxinteger})[0] == math.maxinteger)',
        "plot(arg[1], {[arg[1]] = {3, 0 / 0, 5}}, {x = {1, 2, 4}, y_label = arg[1]})",
        'plot("colour", out)',
        "for _, walk in ipairs {ipairs, pairs} do",
        '  local seen = ""',
        '  for i, v in walk(array("int", {7, 8})) do seen = seen .. i .. v end',
        '  assert(seen == "0718", seen)',
        "end",
        'plot("none", {}); plot("some", {wrong = {}, right = array("long", {1 << 60})})'].join("\r\n"),
    "keep.lua": 'image("made.png"):save("./made.png")',
    "million.lua": `local out = array("uint", 1 << 20)
                    kernel("k.cl", "number"):launch(#out, 256, out)
                    assert(out[777777] == 777777)
                    plot("out", out)
                    for _ = 1, 6 do plot("wide", array("float", 384, 384)) end`,
});

run([path.join(folder, "text.lua"), odd]);
const [launch, ...others] = launchesOf("text.html");
assert.equal(launch.source, kernels.join("\n"));
assert.deepEqual(launch.watches[0], {name: 'sizeof("</script>;\\"")', line: 5, mode: 0});
assert.deepEqual(numbers(launch.stepsAt("@watch", "watch")[0].values), [12, 12, 12, 12]);
assert.deepEqual([...new Set(launch.sites.filter((site) => site.buffer).map((site) => site.buffer))], ["in", "out"]);
const [, plot, , none, some, table] = documentOf("text.html").sections;
assert.deepEqual([none.notes, some.notes, some.series.length],
    [["'none' has no numbers."], ["Integers of 'right' beyond 2^53 are rounded.", "'wrong' has no numbers."], 1]);
assert.deepEqual([plot.title, plot.yLabel, plot.series[0].name, numbers(plot.series[0].y)],
    [odd, odd, odd, [3, NaN, 5]]);
assert.deepEqual([others.length, table.rows[0].slice(0, 5)], [1, ["shift", "4 x 2", "2 x 2", 3, 2]]);

const picture = fs.readFileSync(path.join(folder, "made.png"));
assert.match(run([path.join(folder, "keep.lua")], {status: 1}),
             /will not overwrite .*made\.png, which the script reads/);
assert.deepEqual(fs.readFileSync(path.join(folder, "made.png")), picture);

// An annotation may call functions that write their own variables. Two arrays that race on one line are both named.
const other = folderWith({
    "k.cl": `int total(int n) { int sum = 0; for (int k = 0; k <= n; ++k) sum += k; return sum; }
             kernel void k(global int* a, global int* b) {
                 const int i = total(1) * get_local_id(0);
                 @watch total(i) + (int2)(i, 1).y;
                 a[0] = i; b[0] = i;
             }`,
    // One grey pixel of 16 bits, at level 300.
    "deep.png": Buffer.from(
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABEAAAAABq7kcWAAAAC0lEQVR4nGNg1AEAADEALiv1jtIAAAAASUVORK5CYII=", "base64"),
    "calls.lua": `assert(math.abs(image("deep.png")[0] - 300 / 65535) < 1e-9 and image("deep.png", "uchar")[0] == 1)
                  local k = kernel("k.cl", "k")
                  for _ = 1, 3 do k:launch(8, 4, array("int", 1), array("int", 1)) end`,
});
const said = run([path.join(other, "calls.lua")]);
assert.deepEqual(numbers(launchesOf("calls.html")[0].stepsAt("@watch", "watch")[0].values), [1, 2, 4, 7]);
assert.match(said, /race on byte 0 of 'a'.*\n.*race on byte 0 of 'b'/);
assert.match(said, /Launches not recorded, so not checked for races: 1 .*\nRaces between work-groups are not looked/);

// Wide values, many groups and large plots: more than fits.
assert.match(run(["--groups", "40", "--group", "1234", "--simulate", "512", path.join(folder, "million.lua")]),
    /in 41 of 4096 groups: .*racing accesses 0.*\n {2}not checked for races: 4055 .*out of bounds: 4055 /);
const size = fs.statSync("million.html").size;
assert.ok(size > 9e6 && size < 10e6, `the page has ${size} bytes`);
const [million] = launchesOf("million.html");
assert.deepEqual([million.groupCount, million.simulatedGroups, million.recordedGroups], [4096, 41, 41]);
assert.ok(million.groups.length < 41);
assert.deepEqual(million.stepsAt("out[", "write")[0].at, range(256, 1234 * 256).map((k) => 4 * k));
assert.match(documentOf("million.html").notes[0], /only the first \d of 7 plots/);
