// Opens pages in headless Chromium, over its DevTools pipe, which needs no package beyond Node.js.
//
//     import assert from "node:assert/strict";
//     import {withPage} from "./browser.mjs";
//
//     await withPage("out.html", async (page) => {
//         const before = await page.picture(".plot canvas");
//         await page.set("input[name=step]", 3);
//         assert.notEqual(await page.picture(".plot canvas"), before);
//         await page.screenshot("step.png", "section");
//     });
//
// It fails on any script error, console error, dialog or request for anything but the page. The browser is the program
// named by CLCOLL_BROWSER, which clcoll_add_page_test in PageTests.cmake sets.

import {spawn} from "node:child_process";
import {createHash} from "node:crypto";
import {once} from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import {pathToFileURL} from "node:url";

class Browser {
    #replies = new Map();
    #sent = 0;
    onEvent = () => {};

    constructor() {
        const program = process.env.CLCOLL_BROWSER ?? "chromium-headless-shell";
        this.profile = fs.mkdtempSync(path.join(os.tmpdir(), "clcoll-browser-"));
        const flags = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${this.profile}`, "--disable-gpu",
                       "--no-first-run", "--disable-background-networking", "--disable-component-update",
                       "--disable-sync", "--disable-quic", "--disable-dev-shm-usage", "--hide-scrollbars",
                       "--host-resolver-rules=MAP * ~NOTFOUND"];
        // Chromium refuses to run as root with its sandbox.
        if (process.getuid() === 0) flags.push("--no-sandbox");
        this.child = spawn(program, flags, {stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"]});

        let log = "", unread = "";
        this.child.stderr.on("data", (text) => { log += text; });
        this.child.on("error", (error) => { log += error.message; });
        this.child.stdio[3].on("error", (error) => { log += error.message; });
        this.ended = new Promise((resolve) => this.child.on("close", resolve));
        this.failed = this.ended.then(() => { throw new Error(`${program} ended:\n${log}`); });
        this.failed.catch(() => {});
        this.child.stdio[4].setEncoding("utf8").on("data", (text) => {
            const messages = (unread + text).split("\0");
            unread = messages.pop();
            for (const message of messages.map((one) => JSON.parse(one))) {
                if (message.id) this.#replies.get(message.id)(message);
                else this.onEvent(message.method, message.params);
            }
        });
    }

    async send(method, params = {}, sessionId = undefined) {
        const id = ++this.#sent;
        const reply = new Promise((resolve) => this.#replies.set(id, resolve));
        this.child.stdio[3].write(JSON.stringify({id, method, params, sessionId}) + "\0");
        const {result, error} = await Promise.race([reply, this.failed]);
        if (error) throw new Error(`${method}: ${error.message}`);
        return result;
    }

    async close() {
        this.send("Browser.close").catch(() => {});
        await this.ended;
        fs.rmSync(this.profile, {recursive: true, force: true, maxRetries: 5});
    }
}

/** Each member that takes a CSS selector uses its first match, and fails if there is none. */
class Page {
    #problems = [];
    #events = new EventTarget();

    static async start(browser) {
        const page = new Page();
        const {targetId} = await browser.send("Target.createTarget", {url: "about:blank"});
        const {sessionId} = await browser.send("Target.attachToTarget", {targetId, flatten: true});
        page.send = (method, params) => browser.send(method, params, sessionId);
        page.failed = browser.failed;
        browser.onEvent = (method, params) => page.#note(method, params);
        for (const domain of ["Page", "Runtime", "Log", "Network"]) await page.send(`${domain}.enable`);
        await page.resize(1280, 900);
        return page;
    }

    #note(method, {exceptionDetails, type, args, entry, request, message}) {
        const problem = (text) => this.#problems.push(text);
        if (method === "Runtime.exceptionThrown")
            problem(`script error: ${exceptionDetails.exception?.description ?? exceptionDetails.text}`);
        if (method === "Runtime.consoleAPICalled" && ["error", "assert"].includes(type))
            problem(`console error: ${args.map((argument) => argument.value ?? argument.description).join(" ")}`);
        // Requests that the page's own policy blocks are reported here.
        if (method === "Log.entryAdded" && entry.level === "error") problem(`${entry.source} error: ${entry.text}`);
        if (method === "Network.requestWillBeSent" && request.url !== this.url && !request.url.startsWith("data:"))
            problem(`request for ${request.url}`);
        if (method === "Page.javascriptDialogOpening") {
            problem(`dialog: ${message}`);
            this.send("Page.handleJavaScriptDialog", {accept: false});
        }
        this.#events.dispatchEvent(new Event(method));
    }

    /** Goes to another file, which costs far less than another browser. */
    open(file) {
        fs.accessSync(file);
        this.url = pathToFileURL(file).href;
        return this.#load("Page.navigate", {url: this.url});
    }

    reload() { return this.#load("Page.reload"); }

    async #load(method, params) {
        const loaded = once(this.#events, "Page.loadEventFired");
        await this.send(method, params);
        await Promise.race([loaded, this.failed]);
        await this.check();
    }

    resize(width, height) {
        return this.send("Emulation.setDeviceMetricsOverride", {width, height, deviceScaleFactor: 1, mobile: false});
    }

    /** Presses "Tab" or "Enter" on the real keyboard. */
    async press(key) {
        const windowsVirtualKeyCode = {Tab: 9, Enter: 13}[key];
        for (const type of ["keyDown", "keyUp"])
            await this.send("Input.dispatchKeyEvent", {type, key, code: key, windowsVirtualKeyCode});
        await this.check();
    }

    /** Whether the middle of an element is on the screen, with nothing over it. */
    isInView(selector) {
        return this.on(selector, (element) => {
            const {x, y, width, height} = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        });
    }

    /** Fails if the page or one of its pictures has to be scrolled sideways. */
    async checkFitsWidth() {
        const wide = await this.evaluate(() => [document.documentElement, ...document.querySelectorAll(".frame")]
            .filter((one) => one.scrollWidth > one.clientWidth + 1).map((one) => one.textContent.slice(0, 80)));
        if (wide.length) throw new Error(`${this.url} is too wide at: ${wide.join("\n")}`);
    }

    /** Fails if anything has gone wrong so far. Every other member does so too. */
    check() { return this.evaluate(() => {}); }

    /** Runs `action(...values)` in the page, and returns its result. Both travel as JSON. */
    async evaluate(action, ...values) {
        const {result, exceptionDetails} = await this.send("Runtime.evaluate", {
            expression: `(${action})(...${JSON.stringify(values)})`, returnByValue: true, awaitPromise: true});
        if (exceptionDetails) this.#note("Runtime.exceptionThrown", {exceptionDetails});
        if (this.#problems.length) throw new Error(`${this.url}: ${this.#problems.splice(0).join("\n")}`);
        return result.value;
    }

    /** Runs `action(element, ...values)` in the page. */
    on(selector, action, ...values) {
        return this.evaluate(`(selector, ...values) => {
            const element = document.querySelector(selector);
            if (!element) throw new Error("nothing matches " + selector);
            return (${action})(element, ...values);
        }`, selector, ...values);
    }

    /** The JSON document that the page was made from. */
    document() { return this.on("#document", (element) => JSON.parse(element.textContent)); }

    text(selector) { return this.on(selector, (element) => element.textContent); }

    /** The text of every match, of which there may be none. */
    texts(selector) {
        return this.evaluate((all) => [...document.querySelectorAll(all)].map((one) => one.textContent), selector);
    }

    /** A digest of a canvas, to tell whether it changed. */
    async picture(selector) {
        return createHash("sha1").update(await this.on(selector, (canvas) => canvas.toDataURL())).digest("hex");
    }

    /** [red, green, blue, alpha] of a canvas, at fractions of its width and height. */
    pixel(selector, across, down) {
        return this.on(selector, (canvas, x, y) =>
            [...canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data], across, down);
    }

    /** Moves a slider, or picks the option at a position of a list. */
    set(selector, value) {
        return this.on(selector, (control, to) => {
            control.value = to;
            if (control.value !== String(to)) throw new Error(`${control.name} cannot be ${to}`);
            for (const name of ["input", "change"]) control.dispatchEvent(new Event(name, {bubbles: true}));
        }, value);
    }

    async #mouse(type, selector, across, down) {
        const at = await this.on(selector, (element, x, y) => {
            const point = () => {
                const box = element.getClientRects()[0];
                return {x: box.left + x * box.width, y: box.top + y * box.height};
            };
            element.scrollIntoView({block: "nearest"});
            // Sticky controls may cover it.
            if (!element.contains(document.elementFromPoint(point().x, point().y)))
                element.scrollIntoView({block: "end"});
            return point();
        }, across, down);
        const button = type === "mouseMoved" ? {} : {button: "left", clickCount: 1};
        await this.send("Input.dispatchMouseEvent", {type, ...at, ...button});
        await this.check();
    }

    /** These move the real pointer, to fractions of the element's width and height. */
    hover(selector, across = 0.5, down = 0.5) { return this.#mouse("mouseMoved", selector, across, down); }

    click(selector, across = 0.5, down = 0.5) { return this.drag(selector, across, across, down); }

    async drag(selector, from, to, down = 0.5) {
        await this.hover(selector, from, down);
        await this.#mouse("mousePressed", selector, from, down);
        if (to !== from) await this.hover(selector, to, down);
        await this.#mouse("mouseReleased", selector, to, down);
    }

    /** Saves a PNG of one element, or of the whole page. */
    async screenshot(file, selector = "html") {
        const clip = await this.on(selector, (element) => {
            const {x, y, width, height} = element.getBoundingClientRect();
            return {x: x + scrollX, y: y + scrollY, width, height, scale: 1};
        });
        const {data} = await this.send("Page.captureScreenshot", {clip, captureBeyondViewport: true});
        fs.writeFileSync(file, data, "base64");
    }
}

/** Opens `file` in a new browser, and runs `use(page)`. */
export async function withPage(file, use) {
    const browser = new Browser();
    try {
        const page = await Page.start(browser);
        await page.open(file);
        await use(page);
        await page.check();
    } finally {
        await browser.close();
    }
}
