// --follow runs again when a file is saved, and outlives mistakes and endless loops.

import assert from "node:assert/strict";
import {spawn} from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import {setTimeout as sleep} from "node:timers/promises";
import {folderWith, launchesOf, numbers, tool} from "./support.mjs";

const kernel = (value) => `#include "v.h"\nkernel void k() {\n@watch ${value};\n}`;
const script = (size) => `kernel("k.cl", "k"):launch(${size}, 1)`;
const cwd = folderWith({"k.cl": kernel("V"), "v.h": "#define V 1", "s.lua": script(1)});
const child = spawn(tool, ["--follow", "s.lua"], {cwd});
process.on("exit", () => child.kill());
let said = "";
child.stderr.on("data", (text) => { said += text; });

/** Saves as editors do, by renaming, and waits until the tool says `until`. */
async function save(name, text, until = /waiting for a file/) {
    said = "";
    if (name) {
        fs.writeFileSync(path.join(cwd, "draft"), text);
        fs.renameSync(path.join(cwd, "draft"), path.join(cwd, name));
    }
    for (let waited = 0; !until.test(said); waited += 20) {
        assert.ok(waited < 120000 && child.exitCode === null, `it said only: ${said}`);
        await sleep(20);
    }
    const [launch] = launchesOf(path.join(cwd, "s.html"));
    return [launch.groupCount, numbers(launch.steps[0].values)[0]];
}

assert.deepEqual(await save(), [1, 1]);
assert.deepEqual(await save("k.cl", kernel("oops")), [1, 1]);
assert.match(said, /k\.cl:3: error: use of undeclared identifier 'oops'/);
assert.deepEqual(await save("k.cl", kernel("V + 1")), [1, 2]);
assert.deepEqual(await save("v.h", "#define V 5"), [1, 6]);
await save("s.lua", 'io.stderr:write("spinning") while true do end', /spinning/);
assert.deepEqual(await save("s.lua", script(3)), [3, 6]);
child.kill();
