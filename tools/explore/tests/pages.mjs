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

    const [strided] = launchesOf("reduce.html");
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
    await page.open("reduce.html");
    assert.equal(await page.on("select[name=launch]", (select) => select.value), "2", "a reload keeps the choice");

    await page.open("collatz.html");
    const inner = `.runs tr[data-line="${launchesOf("collatz.html")[0].lineOf("n < 80")}"]`;
    assert.deepEqual(await page.texts(`${inner} .warp`), ["15 / 1", "16 / 0", "8 / 8", "0 / 2"]);
    assert.deepEqual(await page.texts(`${inner} .diverged`), ["15 / 1", "8 / 8"]);
    assert.deepEqual((await page.texts(".totals .branch")).map((text) => text.replace(/, line.*/, "")),
                     ["if", "if", "↳ true: if", "↳ false: loop"]);
    await page.click(inner);
    assert.match(await page.text(".status"), /if, by 50 of 128/);

    await page.open("transpose.html");
    assert.deepEqual(await page.texts("[data-panel=global] .slow"), ["25%"]);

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

    // Every step of every launch must draw.
    await page.open("model.html");
    assert.match((await page.texts(".totals .branch")).join(), /if, line \d+ \(1 of 2\),.*\?:, line \d+ \(2 of 2\)/);
    for (const [position, launch] of launchesOf("model.html").entries()) {
        await page.set("select[name=launch]", position);
        for (const step of launch.steps.keys()) await page.set("input[name=step]", step);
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
});
