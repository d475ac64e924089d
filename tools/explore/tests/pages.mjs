// Opens the pages that the other tests wrote, and uses their controls.

import assert from "node:assert/strict";
import {withPage} from "../../../tests/pages/browser.mjs";
import {launchesOf} from "./support.mjs";

await withPage("reduce.html", async (page) => {
    const changes = async (selector, action) => {
        const before = await page.picture(selector);
        await action();
        assert.notEqual(await page.picture(selector), before, `${selector} did not change`);
    };
    const redPixels = () => page.on(".timeline canvas", (canvas) =>
        new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)
            .filter((pixel) => pixel === 0xff1c00e8).length);
    const clickLine = (line) => page.click(`.line[data-line="${line}"] .number`);

    const value = (name) => page.on(`[name=${name}]`, (control) => Number(control.value));
    const [strided, , racy] = launchesOf("reduce.html");

    assert.equal(await value("launch"), 2, "the page opens on the launch that races");
    const counts = (name) => [strided, racy].map((launch) => launch.total(name).toLocaleString("en-US"));
    assert.deepEqual(await page.texts(".launches td:nth-child(2)"), ["0", "0", counts("racing")[1]]);
    assert.deepEqual(await page.texts(".launches td:nth-child(3)"), [counts("conflicts")[0], "0", "0"]);
    assert.deepEqual((await page.texts("select[name=launch] option")).map((text) => text.match(/\((.*)\)$/)?.[1]),
                     [`${counts("conflicts")[0]} bank conflicts`, undefined, `${counts("racing")[1]} racing accesses`]);
    await page.screenshot("reduce.png");

    // Work-item 0 reads word 1 in the last pass, and work-item 1 writes it in the others.
    const remark = `.line[data-line="${racy.lineOf("+=")}"] .race`;
    assert.equal(await page.text(remark), "race on byte 4 of 'sdata' in work-group 0: no barrier separates this " +
        `write by work-item 1 from the read by work-item 0 at line ${racy.lineOf("+=")}`);
    await page.set("select[name=group]", 1);
    for (const [link, kind, item] of [[1, "write", 1], [2, "read", 0]]) {
        await page.click(`${remark} a:nth-of-type(${link})`);
        const step = racy.steps[await value("step")];
        assert.deepEqual([await value("group"), step.kind, step.at[step.items.indexOf(item)]], [0, kind, 4]);
        assert.match(await page.text(".access .legend"), new RegExp(`work-item ${item}$`));
    }

    await page.click(".launches tbody tr");
    // At a stride of 4, work-item t reads word 8t + 4.
    await page.hover(".banks canvas", 4.5 / 32);
    assert.match(await page.text(".banks .readout"), /^bank 4: 8 words, for work-items 0, 4, 8, 12, 16, 20, 24, 28$/);
    assert.match(await page.text(".banks figcaption"), /8-way conflict/);
    assert.ok((await page.texts(".remark")).includes("bank conflicts, up to 8-way"));
    assert.equal(await redPixels(), 0);
    await changes(".access canvas",
        () => page.set("input[name=step]", strided.steps.findIndex((step) => step.ways?.[0] === 2)));
    assert.match(await page.text(".banks figcaption"), /2-way conflict/);
    await changes(".banks canvas", () => page.click("button[name=next]"));
    await changes(".watch .plot canvas", () => page.set("select[name=group]", 1));
    await changes(".access canvas", () => page.click(".timeline canvas", 0.5, 0.99));
    assert.equal(await page.text(".line.chosen .number"), String(strided.lineOf("out[")));
    await page.hover(".timeline canvas", 0.001, 0.99);
    assert.match(await page.text(".timeline .readout"), /read of sdata\[0\]: work-item 0/);
    await changes(".access canvas", () => clickLine(strided.lineOf("sdata[tid] =")));
    assert.match(await page.text(".status"), /read of global in, by 256 of 256 work-items/);

    await page.set("select[name=launch]", 1);
    assert.match(await page.text(".banks figcaption"), /no conflict/);
    assert.doesNotMatch(await page.text(".timeline .legend"), /conflict|race/);
    await page.set("select[name=launch]", 2);
    assert.match(await page.text(".timeline .legend"), /race/);
    assert.ok(await redPixels() > 100);
    await page.set("select[name=launch]", 1);
    await page.set("input[name=step]", 7);
    for (const links of [[], [2], [3, 3]]) {
        for (const link of links) await page.click(`nav a:nth-child(${link})`);
        await page.reload();
        assert.deepEqual([await value("launch"), await value("step")], [1, 7], "a reload keeps the choice");
    }

    await page.open("collatz.html");
    const inner = `.runs tr[data-line="${launchesOf("collatz.html")[0].lineOf("n < 80")}"]`;
    assert.deepEqual(await page.texts(`${inner} .warp`), ["15 / 1", "16 / 0", "8 / 8", "0 / 2"]);
    assert.deepEqual(await page.texts(`${inner} .diverged`), ["15 / 1", "8 / 8"]);
    assert.deepEqual((await page.texts(".totals .branch")).map((text) => text.replace(/, line.*/, "")),
                     ["if", "if", "↳ true: if", "↳ false: loop"]);
    await page.click(inner);
    assert.match(await page.text(".status"), /if, by 50 of 128/);
    // Work-item i has n = i + 1, and comes here if that is odd.
    await page.hover(`${inner} .warp:nth-child(6) .lanes`, 2.5 / 32);
    assert.equal(await page.text("[data-panel=branches] .readout"),
                 "Work-item 98: false. In warp 3, true: no work-item; false: work-items 96, 98.");
    await page.screenshot("collatz.png");
    // The rows are drawn anew at each step, and the keyboard keeps its place among them.
    for (const row of [4, 5]) {
        for (const key of ["Tab", "Enter"]) await page.press(key);
        assert.equal(await page.on(".runs .chosen", (chosen) => chosen.rowIndex), row);
    }

    await page.open("transpose.html");
    assert.deepEqual(await page.texts("[data-panel=global] .slow"), ["25%"]);
    assert.deepEqual(await page.texts(".launches td:nth-child(4)"), ["40%", "100%", "100%"]);
    assert.match(await page.text(".access figcaption"), /the write of out/, "it opens on what does not coalesce");
    // Line 18 reads the tile before it writes.
    await page.set("select[name=launch]", 2);
    await page.click("[data-panel=global] tbody tr:nth-child(2)");
    assert.match(await page.text("[data-panel=global] .access figcaption"), /^Step \d+: the write of out at line 18$/);
    assert.deepEqual(await page.texts(".panels tr.chosen td:nth-child(2)"), ["write of out"]);
    await page.on("[data-panel=local] tbody tr", (row) => row.focus());
    for (const key of ["Tab", "Enter"]) await page.press(key);
    assert.match(await page.text(".status"), /^Line 18: read of local tile/);

    await page.open("bilateral.html");
    const [spatial, similar] = ["spatial_weight", "range_weight"].map((name) => `.watch[data-name=${name}]`);
    await page.hover(`${spatial} .image.passes canvas`);
    assert.match(await page.text(`${spatial} .image.passes .readout`),
                 /outer loop 3, .*inner loop 3: spatial_weight = 1$/);
    // The page opens at the first watch, which comes before this one.
    await page.click(`${similar} .not-yet button`);
    assert.match(await page.text(".status"), /@watch range_weight/);
    await changes(`${similar} .image.passes canvas`, () => page.set("input[name=item]", 63));
    await changes(`${similar} .plot.passes canvas`, () => page.click(`${similar} .group canvas`, 0.45, 0.3));
    await changes(`${similar} .group canvas`, () => page.click(`${similar} .image.passes canvas`, 0.9, 0.9));
    // The launch has 32 by 24 work-items in groups of 8 by 8, of which the first and the last are recorded.
    await page.click(`${similar} .overview canvas`, 26.5 / 32, 19.5 / 24);
    assert.deepEqual([await value("group"), await value("item")], [1, 3 * 8 + 2]);
    assert.match(await page.text(".status"), /\(26, 19\) is work-item 26 of work-group 11\. .*@watch range_weight/);
    await page.screenshot("bilateral.png");
    await page.click(`${similar} .overview canvas`, 9.5 / 32, 0.5 / 24);
    assert.match(await page.text(".status"), /work-item 1 of work-group 1, .*run with --group 1\./);

    // Every step of every launch must draw.
    await page.open("model.html");
    await page.set("select[name=launch]", 0);
    assert.match((await page.texts(".totals .branch")).join(), /if, line \d+ \(1 of 2\),.*\?:, line \d+ \(2 of 2\)/);
    for (const [position, launch] of launchesOf("model.html").entries()) {
        await page.set("select[name=launch]", position);
        for (const step of launch.steps.keys()) await page.set("input[name=step]", step);
    }
    await page.set("select[name=launch]", 0);
    for (const which of ["2 of 2", "1 of 2"]) {
        await page.evaluate((text) => [...document.querySelectorAll(".totals .branch")]
            .find((one) => one.textContent.includes(text)).click(), which);
        assert.ok((await page.text(".status")).includes(which), "each of a line's branches has its own row");
    }
    await page.set("select[name=launch]", 1);
    assert.equal((await page.texts(".rounded")).length, 1);
    assert.match(await page.text('.watch[data-name="~0UL"] .rounded'), /beyond 2\^53/);
    await page.click('.watch[data-name*="-i, i"] .not-yet button');
    await changes('.watch[data-name*="-i, i"] canvas', () => page.set('.watch[data-name*="-i, i"] select', 1));

    // Cells that share a pixel get the colour of their mean, not the grey between their colours.
    await page.evaluate(() => {
        const values = Array.from({length: 400}, (_, k) => k % 2);
        clcoll.image(document.body, {columns: 400, rows: 1, values, width: 100}).figure.id = "stripes";
    });
    assert.deepEqual(await page.pixel("#stripes canvas", 0.5, 0.5), [30, 150, 140, 255]);

    await page.open("text.html");
    assert.match(await page.text(".line .code"), /<\/script><img src=x/);
    assert.equal(await page.text(".watch code"), 'sizeof("</script>;\\"")');
    assert.deepEqual(await page.texts("img"), []);

    await page.open("million.html");
    assert.match(await page.text(".sample"), /Sampled: .* 41 of 4,096 work-groups.*under 10 MB/);
    // This picture is a plot of one work-item in 256.
    await page.click(".overview canvas", 0.01);
    assert.match(await page.text(".status"), /^Global id 0 is work-item 0 of work-group 0/);
    await page.click(".overview canvas", 0.5);
    const id = Number((await page.text(".status")).match(/^Global id (\d+)/)[1]);
    assert.ok(Math.abs(id - (1 << 19)) < 1 << 13, `the middle is not ${id}`);

    for (const width of [900, 420]) {
        await page.resize(width, 800);
        for (const name of ["bilateral", "collatz", "reduce", "transpose"]) {
            await page.open(`${name}.html`);
            await page.checkFitsWidth();
        }
        await page.set("select[name=launch]", 2);
        for (const [line, figure] of [[17, ".watch h4"], [15, "[data-panel=global] h3"]]) {
            await clickLine(line);
            assert.ok(await page.isInView(figure), `${figure} is out of view at a width of ${width}`);
            assert.ok(await page.isInView(".line.chosen .number"));
        }
        await page.screenshot(`narrow_${width}.png`);
    }
});
