// Runs clcoll-explore, whose path is the first argument, and reads the pages that it writes.

import assert from "node:assert/strict";
import {spawnSync} from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import {fileURLToPath} from "node:url";

export const tool = process.argv[2];
export const source = (name) => fileURLToPath(new URL(name, import.meta.url));
export const range = (count, first = 0) => Array.from({length: count}, (_, k) => first + k);
export const sum = (list) => list.reduce((a, b) => a + b, 0);

/** A folder that holds `files`, and is removed at exit. */
export function folderWith(files) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), "clcoll explore "));
    process.on("exit", () => fs.rmSync(folder, {recursive: true}));
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
    return folder;
}

/** Returns all that it printed. */
export function run(words, {status = 0, cwd, program = tool} = {}) {
    const result = spawnSync(program, words, {cwd, encoding: "utf8"});
    assert.equal(result.status, status, `${words.join(" ")}:\n${result.stdout}${result.stderr}`);
    return result.stdout + result.stderr;
}

export function documentOf(page) {
    return JSON.parse(fs.readFileSync(page, "utf8").match(/id="document">(.*?)<\/script>/s)[1]);
}

export function numbers({f32, f64}) {
    const {buffer} = Uint8Array.from(Buffer.from(f32 ?? f64, "base64"));
    return [...(f32 === undefined ? new Float64Array(buffer) : new Float32Array(buffer))];
}

/** The page's launches. Each step gets the members of its site, and its `items` with their `at`: an address or arm. */
export function launchesOf(page) {
    const {launches} = documentOf(page).sections.find(({kind}) => kind === "kernels");
    for (const launch of launches) {
        for (const group of launch.groups) {
            group.steps = group.steps.map((step) => {
                const runs = range(step.runs.length / 4).map((k) => step.runs.slice(4 * k, 4 * k + 4));
                return {...launch.sites[step.site], racing: [], ...step,
                        items: runs.flatMap(([first, count]) => range(count, first)),
                        at: runs.flatMap(([, count, value, stride]) => range(count).map((k) => value + k * stride))};
            });
        }
        launch.steps = launch.groups[0].steps;
        launch.total = (name) => sum(launch.sites.map((site) => site[name] ?? 0));
        /** The number of the kernel's first line that holds `text`. */
        launch.lineOf = (text) => {
            const lines = launch.source.split("\n"),
                start = lines.findIndex((one) => one.includes(`void ${launch.kernel}(`));
            const found = lines.findIndex((one, k) => k >= start && one.includes(text));
            assert.ok(found >= 0, `no line holds ${text}`);
            return found + 1;
        };
        launch.stepsAt = (text, kind) =>
            launch.steps.filter((step) => step.line === launch.lineOf(text) && step.kind === kind);
    }
    return launches;
}

/** For each warp of 32, how many of a branch's work-items take each arm. */
export function armsByWarp({items, at, arms}, warps) {
    return range(warps).map((warp) =>
        arms.map((_, arm) => items.filter((item, k) => item >> 5 === warp && at[k] === arm).length));
}
