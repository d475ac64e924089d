// The installed tool finds its plugin after its prefix has moved. The arguments are cmake, the build and its type.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import {folderWith, launchesOf, run} from "./support.mjs";

const [cmake, build, configuration] = process.argv.slice(3);
const cwd = folderWith({"k.cl": "kernel void k() { if (get_global_id(0) == 0) return; }",
    "s.lua": 'kernel("k.cl", "k"):launch(2, 2)'});
delete process.env.DESTDIR;
const said = run(["--install", build, "--config", configuration, "--component", "explore", "--prefix", "first"],
    {cwd, program: cmake});
const [program, plugin, ...others] = [...said.matchAll(/Installing: .*?first\/(.*)/g)]
    .map((match) => path.join(cwd, "moved", match[1]));
assert.deepEqual(others, []);
fs.renameSync(path.join(cwd, "first"), path.join(cwd, "moved"));

run(["s.lua"], {cwd, program});
assert.deepEqual(launchesOf(path.join(cwd, "s.html"))[0].steps[0].taken, [1, 1]);
fs.writeFileSync(plugin, "not a library");
assert.match(run(["s.lua"], {cwd, program, status: 1}), /Oclgrind did not load the plugin/);
fs.rmSync(plugin);
assert.match(run(["s.lua"], {cwd, program, status: 1}), /plugin is missing/);
