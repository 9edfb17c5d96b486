// Serves the built site under a sub-path, and drives it as a learner would.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import zlib from "node:zlib";
import { chromium, firefox } from "playwright-core";

export { loadExperiment } from "./experiment.js";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".wasm": "application/wasm",
  ".css": "text/css",
};
const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
];

export const IS_FIREFOX = Boolean(process.env.FIREFOX);
const ISOLATION = {
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-embedder-policy": "require-corp",
};
const fileAt = (name) => path.join(process.env.SITE ?? "dist", name.replace(/-next\//, "/"));
const which = (name) => execFileSync("which", [name]).toString().trim();

/**
 * Chromium, or the Firefox that FIREFOX names. `site.change` may alter each file, and `site.isDown`
 * refuses all.
 */
export async function startBrowser({ webgpu = false, isolated = false } = {}) {
  const site = { isDown: false, change: (_name, bytes) => bytes, requests: [] };
  const server = http.createServer(async (request, reply) => {
    if (site.isDown) return request.destroy();
    const name =
      new URL(request.url, "http://localhost").pathname.replace(/^\/course\//, "") || "index.html";
    const file = fileAt(name);
    const found = fs.existsSync(file);
    site.requests.push(name);
    reply.writeHead(found ? 200 : 404, {
      "content-type": TYPES[path.extname(file)] ?? "text/plain",
      ...(isolated ? ISOLATION : {}),
    });
    reply.end(found ? await site.change(name, fs.readFileSync(file)) : "Not found");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  site.address = `http://127.0.0.1:${server.address().port}/course/`;
  const browser = await (IS_FIREFOX
    ? firefox.launch({ channel: "moz-firefox", executablePath: which(process.env.FIREFOX) })
    : chromium.launch({
        executablePath: which(process.env.CHROMIUM ?? "chromium"),
        args: webgpu ? [...QUIET, "--enable-unsafe-webgpu"] : QUIET,
      }));
  return {
    site,
    version: browser.version(),
    /**
     * `experiment` becomes the page's draft and `kept` other stored values. `beside` shares another
     * lab's storage.
     */
    async open(
      fragment = "",
      { experiment, kept, prepare, tour, beside, waits = true, ...options } = {},
    ) {
      const context =
        beside?.page.context() ??
        (await browser.newContext({ viewport: { width: 1440, height: 900 }, ...options }));
      const page = await context.newPage();
      page.setDefaultTimeout(Number(process.env.PATIENCE ?? 30_000));
      const lab = new Lab(page);
      const given = {
        ...kept,
        ...(!tour && { "done:tour": true }),
        ...(experiment && { [`draft:${fragment}`]: experiment }),
      };
      await page.addInitScript((entries) => {
        for (const [key, value] of window === top && location.host ? entries : [])
          localStorage[`lanelab:${key}`] ??= JSON.stringify(value);
      }, Object.entries(given));
      await prepare?.(page);
      await page.goto(new URL(fragment, site.address).href);
      if (waits) await page.locator("body:not(:has(#loading)) .verdict:not(.aside)").waitFor();
      return lab;
    },
    /**
     * Opens a page with the engine held back, and gives the gzipped bytes of all that was fetched
     * by its picture.
     */
    async openWithoutEngine(fragment, options) {
      const [from, unchanged] = [site.requests.length, site.change];
      let release;
      const released = new Promise((resolve) => (release = resolve));
      site.change = (name, bytes) =>
        name.endsWith("worker_bg.wasm") ? released.then(() => bytes) : bytes;
      const lab = await this.open(fragment, { ...options, waits: false });
      await lab.page.locator(".scroller > *").first().waitFor();
      await lab.page.evaluate(() => document.fonts.ready.then(() => true));
      site.change = unchanged;
      const fetched = site.requests.slice(from).filter((name) => !name.endsWith("worker_bg.wasm"));
      const bytes = fetched.reduce(
        (sum, name) => sum + zlib.gzipSync(fs.readFileSync(fileAt(name))).length,
        0,
      );
      return { lab, bytes, release };
    },
    async close() {
      await browser.close();
      server.closeAllConnections();
      server.close();
    },
  };
}

class Lab {
  errors = [];

  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on(
      "console",
      (line) => line.text().startsWith("panicked") && this.errors.push(line.text()),
    );
  }

  get sentence() {
    return this.page.getByRole("status");
  }

  get findings() {
    return this.page.getByRole("region", { name: "Findings" });
  }

  get notice() {
    return this.page.locator(".notice");
  }

  /** Waits for the stepper's result. */
  gives(text) {
    return this.sees(this.backend("Stepper"), text);
  }

  follow(name) {
    return this.page.getByRole("link", { name }).first().click();
  }

  /** `files` maps names to texts. */
  openFiles(files) {
    const chosen = Object.entries(files).map(([name, text]) => ({
      name,
      mimeType: "text/plain",
      buffer: Buffer.from(text),
    }));
    return this.page.getByLabel("Files to open").setInputFiles(chosen);
  }

  /** The text of the file that an item of the File menu saves. */
  async save(item) {
    await this.page.getByText("File ▾").click();
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.press(item)]);
    return fs.readFileSync(await download.path(), "utf8");
  }

  async share(field = "Link") {
    await this.press("Share");
    const text = await this.field(field).inputValue();
    await this.press("Close");
    return text;
  }

  backend(name) {
    return this.page.getByRole("group", { name, exact: true });
  }

  /** Waits until `place` holds `text`. */
  sees(place, text) {
    return place.filter({ hasText: text }).first().waitFor();
  }

  press(name) {
    return this.page.getByRole("button", { name, exact: true }).first().click();
  }

  tab(name) {
    return this.page.getByRole("tab", { name }).first().click();
  }

  field(name) {
    return this.page.getByRole("textbox", { name, exact: true });
  }

  async goTo(step) {
    await this.page.getByRole("slider", { name: "Timeline" }).fill(String(step));
  }

  /** Through the clipboard, from a field made for the purpose. */
  async paste(source) {
    const field = await this.page.evaluateHandle((value) => {
      const made = document.body.appendChild(
        Object.assign(document.createElement("textarea"), { value }),
      );
      made.focus();
      made.select();
      return made;
    }, source);
    await this.page.keyboard.press("ControlOrMeta+c");
    await field.evaluate((made) => made.remove());
    await this.field("Kernel source").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.press("ControlOrMeta+v");
  }

  async close() {
    await this.page.context().close();
    if (this.errors.length) throw new Error(this.errors.join("\n"));
  }
}
