// Each mistake names its cause and the user's own line, and loses nothing.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import {documentOf, folderWith, run, source} from "./support.mjs";

const cwd = folderWith({"s.html": "the last good page", "part.h": "\nint peek(global int* p) { return p[99]; }\n" +
                                                            "int bump(int* p) { return ++*p; }\n"});
const read = (name) => fs.readFileSync(path.join(cwd, name), "utf8");
const launch = 'local k = kernel("k.cl", "k")\nk:launch(64, 32, array("int", 64))';

function fails(script, expected, words = []) {
    fs.writeFileSync(path.join(cwd, "s.lua"), script);
    assert.match(run([...words, "s.lua"], {cwd, status: 1}), expected);
    assert.equal(read("s.html"), "the last good page");
}

/** The statement is on line 5 of a kernel with tabs and CRLF, after annotations. */
function kernelFails(statement, expected, words) {
    fs.writeFileSync(path.join(cwd, "k.cl"), ['#include "part.h"', "kernel void k(global int* out) {",
        "\tlocal int tile[32]; int i = get_global_id(0);", "\t@watch i; /* @watch nothing; */", `\t${statement}`,
        "}"].join("\r\n"));
    fails(launch, expected, words);
}

kernelFails("out[i] = = 1;", /k\.cl:5: error: expected expression\n {4}out\[i\] = = 1;\n/);
kernelFails("@watch sdata;", /k\.cl:5: error: use of undeclared identifier 'sdata'\n {4}@watch sdata;\n/);
kernelFails("@watch out;", /k\.cl:5: error: @watch takes one number/);
kernelFails("@watch i", /k\.cl:5: error: expected ';'/);
kernelFails("@watch[begin] tile;", /k\.cl:5: error: expected \[start\] or \[end\]/);
kernelFails("@watch[end] tile;", /k\.cl:5: error: no @watch\[start\] of 'tile'/);
kernelFails("@watch[start] tile;", /k\.cl:5: error: no @watch\[end\] of 'tile'/);
kernelFails("@watch[start] tile;\n@watch[start] tile; @watch[end] tile;", /k\.cl:5: error: no @watch\[end\]/);
kernelFails("@wacth i;", /k\.cl:5: error: unknown annotation/);
for (const effect of ["i++", "tile[0] = 1", "atomic_inc(out)", "bump(&i)"])
    kernelFails(`@watch ${effect};`, /(k\.cl:5|part\.h:3): error: the expression of a @watch changes/);
kernelFails("out[i + 1] = 1;",
    /k\.cl:5: error: out-of-bounds write of 4 bytes at byte 256 of 'out', which has 256 bytes\n/);
const [fault] = documentOf(path.join(cwd, "s.failed.html")).sections;
assert.deepEqual([fault.title, fault.chosen, fault.remarks[5].slice(0, 13)], ["The fault in k", 5, "out-of-bounds"]);
kernelFails("out[i - 1] = 1;", /at byte -4 of 'out'.*\n.*\n {2}in work-item 0 of k, launched at s\.lua:2/);
kernelFails("out[i] = tile[i % 32 - 1];", /k\.cl:5: error: .*(byte -4 of 'tile'|index -1)/);
kernelFails("out[i] = peek(out);", /part\.h:2: error: out-of-bounds read of 4 bytes at byte 396/);
kernelFails("if (i % 2) barrier(CLK_LOCAL_MEM_FENCE);",
    /k\.cl:5: error: the work-items of a group do not all reach this.*16 out of 32/);
kernelFails("while (i >= 0) {}", /k\.cl:5: error: a work-group is still running/, ["--max-instructions", "10000"]);

fs.writeFileSync(path.join(cwd, "k.cl"), "kernel void k(global int* out, uchar n) { out[0] = n; }");
fails('kernel("k.cl", "other")', /s\.lua:1: no kernel is named 'other'; the file has: k/);
fails('\nkernel("none.cl", "k")', /s\.lua:2: cannot read none\.cl: No such file/);
fails("\nlocal = 1", /s\.lua:2: .*expected/);
fails("", /s\.lua launched no kernel and plotted nothing/);
fails("", /will not overwrite s\.lua/, ["-o", "s.lua"]);
fails("", /its folder does not exist/, ["-o", "none/s.html"]);
const works = 'kernel("k.cl", "k"):launch(1, 1, array("int", 1), 1)\n';
fails(works, /will not overwrite k\.cl/, ["-o", "k.cl"]);
assert.match(read("k.cl"), /^kernel/);
fails(works + 'error("wrong sum")', /s\.lua:2: wrong sum\n.*s\.failed\.html/);
assert.match(read("s.failed.html"), /The run failed after what is shown/);

// One run for all of these, as each start of a driver takes time.
const mistakes = {
    "k:launch(100, 32, a, 1)": "the global size 100 is not a multiple of the local size 32",
    "k:launch({4, 4}, 2, a, 1)": "equally many dimensions",
    "k:launch(0, 1, a, 1)": "the global size must be a whole number from 1 up, not 0",
    "k:launch(1 << 20, 1 << 20, a, 1)": "would have 1048576 work-items",
    "k:launch(1, 1, a)": "k(out, n) takes 2 arguments after the two sizes, but got 1",
    "k:launch(1, 1, array('float', 4), 1)": "'int* out': it cannot take an array of float",
    "k:launch(1, 1, 5, 1)": "'int* out': expected an array, not a number",
    "k:launch(1, 1, a, 256)": "'uchar n': the type uchar cannot hold 256",
    "k:launch(1, 1, a, 1.5)": "the type uchar cannot hold 1.5",
    "a[4] = 1": "positions run from 0 to 3, and 4 is not one",
    "table.concat(a)": "positions run from 0 to 3, and 4 is not one",
    "a:fill(function() end)": "expected a number, not nil",
    "a:random(5, 1)": "the least value first",
    "array('flaot', 1)": "unknown type 'flaot'",
    "array('int', 1 << 40, 1 << 40)": "at most 1 GiB",
    "array('int', {[0] = 1, 2})": "element 0 would be lost",
    "image('k.cl')": "cannot read k.cl as a picture",
    "plot('p', a, {x = {1, 2}})": "x has 2 numbers",
};
fs.writeFileSync(path.join(cwd, "s.lua"), ['local k, a = kernel("k.cl", "k"), array("int", 4); plot("a", a)',
    ...Object.keys(mistakes).map((code) => `print(select(2, pcall(function() ${code} end)))`)].join("\n"));
const lines = run(["s.lua"], {cwd}).split("\n");
Object.values(mistakes).forEach((text, k) =>
    assert.ok(lines[k].startsWith(`s.lua:${k + 2}: `) && lines[k].includes(text), lines[k]));

for (const [words, expected] of [[[], /expected a script/], [["--wrap", "s.lua"], /unknown option '--wrap'/],
                                 [["--warp", "0", "s.lua"], /--warp needs a whole number from 1 to 1024, not '0'/],
                                 [["--groups"], /'--groups' needs a value/], [["k.cl"], /give a Lua script/],
                                 [["--output=", "s.lua", "s.lua"], /'--output=' needs a value/],
                                 [["-o", "--follow", "s.lua"], /--output needs the name of a file/],
                                 [["--", "s.lua"], /is a script; leave out the --/],
                                 [[process.execPath], /is a program; put -- before it/]])
    assert.match(run(words, {cwd, status: 2}), expected);
for (const groups of ["2x", "2.5"])
    assert.match(run([source("../examples/reduce.lua"), groups], {cwd, status: 1}), /GROUPS must be a whole number/);
assert.match(run(["--", "./none"], {cwd, status: 1}), /cannot run \.\/none: No such file/);
assert.match(run(["--", "true"], {cwd, status: 1}), /true did not use OpenCL/);
assert.match(run(["--", "sh", "-c", "exit 3"], {cwd, status: 1}), /sh exited with status 3/);
