// Serves the built site under a sub-path, and drives it as a learner would.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm", ".css": "text/css" };
const QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

export function loadExperiment(file) {
  const { kernel, ...experiment } = JSON.parse(fs.readFileSync(file, "utf8"));
  return { ...experiment, source: fs.readFileSync(path.join(path.dirname(file), kernel), "utf8") };
}

export async function startBrowser({ webgpu }) {
  const server = http.createServer((request, reply) => {
    const file = path.join(
      "dist",
      new URL(request.url, "http://localhost").pathname.replace(/^\/course\//, "") || "index.html",
    );
    const found = fs.existsSync(file);
    reply.writeHead(found ? 200 : 404, { "content-type": TYPES[path.extname(file)] ?? "application/octet-stream" });
    reply.end(found ? fs.readFileSync(file) : "");
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const browser = await chromium.launch({
    executablePath: execFileSync("which", [process.env.CHROMIUM ?? "chromium"])
      .toString()
      .trim(),
    args: webgpu ? [...QUIET, "--enable-unsafe-webgpu"] : QUIET,
  });
  return {
    /** `experiment` becomes the page's draft; `prepare` runs before the page loads. */
    async open(fragment = "", { experiment, prepare, tour, ...options } = {}) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
      page.setDefaultTimeout(30_000);
      const lab = new Lab(page);
      if (!tour) await page.addInitScript(() => window === top && localStorage.setItem("lanelab:done:tour", "true"));
      if (experiment) {
        const draft = [`lanelab:draft:${fragment}`, JSON.stringify(experiment)];
        await page.addInitScript(([key, text]) => localStorage.getItem(key) ?? localStorage.setItem(key, text), draft);
      }
      await prepare?.(page);
      await page.goto(`http://127.0.0.1:${server.address().port}/course/${fragment}`);
      await page.locator(".verdict:not(.aside)").waitFor();
      return lab;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

class Lab {
  errors = [];

  constructor(page) {
    this.page = page;
    page.on("pageerror", (error) => this.errors.push(error.message));
  }

  get sentence() {
    return this.page.getByRole("status");
  }

  get findings() {
    return this.page.getByRole("region", { name: "Findings" });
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

  async paste(source) {
    await this.field("Kernel source").focus();
    await this.page.keyboard.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(source);
  }

  async close() {
    await this.page.close();
    if (this.errors.length) throw new Error(this.errors.join("\n"));
  }
}
