// Inspects the kernels of the clcoll program that is the second argument.

import assert from "node:assert/strict";
import {folderWith, launchesOf, run} from "./support.mjs";

// Twice, since a kernel from the cache would have no source.
process.env.CLCOLL_CACHE_DIR = folderWith({});
for (const attempt of [1, 2]) {
    run(["-o", "program.html", "--", process.argv[3]]);
    const launches = launchesOf("program.html");
    assert.ok(new Set(launches.map((launch) => launch.source)).size >= 3,
        `run ${attempt} lacks a kernel for each type`);
    for (const {title, source, steps, total, simulatedGroups, groupCount} of launches) {
        const lines = source.split("\n"),
            writes = steps.filter((step) => step.kind === "write" && step.space === "global");
        assert.match(title, /^\w+_gpu \(source \d+\), /);
        assert.match(source, /void run\(/);
        assert.ok(writes.length > 0 && writes.every((step) => /\w/.test(lines[step.line - 1])));
        assert.deepEqual([total("racing"), simulatedGroups], [0, groupCount]);
    }
}
