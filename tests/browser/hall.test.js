// Embedding, presenting, hosting and working offline.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { startBrowser } from "./page.js";

const browser = await startBrowser();
const { site } = browser;
after(() => browser.close());

test("the example page embeds two labs and drives one, and neither sees a draft", async () => {
  const own = await browser.open("#/lesson/tree-sum");
  await own.field("values[0]").fill("103");
  await own.gives("total = 180");
  assert.match(await own.share("Embed code"), /^<iframe src="http.*\?embed=flow#\/share\/1\//);
  const lab = await browser.open("embed-example.html", { beside: own, waits: false });
  const [tree, driven] = ["A tree sum", "Doubling"].map((title) =>
    lab.page.frameLocator(`[title="${title}"]`),
  );
  await lab.sees(tree.getByRole("status"), "80");
  assert.deepEqual(await tree.getByRole("tab").allInnerTexts(), ["Flow", "Lanes"]);
  await lab.sees(driven.getByRole("status"), "x[0] * 2");
  await lab.press("Go to step 1");
  await lab.sees(driven.getByRole("status"), "Line 2.");
  await lab.press("Run it");
  await lab.sees(lab.page.locator("output"), "2, 4, 6, 8");
  const refusal = await lab.page.evaluate(async () => {
    frames[1].postMessage({ lanelab: "load", address: "#/lesson/none" }, "*");
    return new Promise((heard) =>
      addEventListener("message", ({ data }) => data.lanelab === "error" && heard(data.message)),
    );
  });
  assert.match(refusal, /no page at/);
  await lab.close();
});

for (const viewport of [
  { width: 1280, height: 720 },
  { width: 1920, height: 1080 },
]) {
  test(`a clicker moves between stops and reveals values at ${viewport.width}x${viewport.height}`, async () => {
    const lab = await browser.open("", { viewport });
    const [counter, keys] = [lab.page.locator(".counter"), lab.page.keyboard];
    await lab.press("Present");
    for (const step of [6, 11]) {
      await lab.goTo(step);
      await keys.press("s");
    }
    await keys.press("h");
    await keys.press("PageUp");
    await lab.sees(counter, "step 6 of");
    await lab.sentence.locator("code").first().waitFor({ state: "hidden" });
    await keys.press("PageDown");
    await lab.sentence.locator("code").first().waitFor();
    await keys.press("PageDown");
    await lab.sees(counter, "step 11 of");
    assert.ok(await lab.page.getByRole("banner").isHidden());
    assert.ok(await lab.page.evaluate(() => document.documentElement.scrollHeight <= innerHeight));
    await keys.press("Escape");
    await lab.page.getByRole("banner").waitFor();
    await lab.close();
  });
}

const isKept = (page) => page.evaluate(() => navigator.serviceWorker.ready.then(() => true));

test("after one visit the whole course works offline, and nothing comes from another origin", async () => {
  const addresses = [];
  const lab = await browser.open("", {
    prepare: (page) => page.context().on("request", (it) => addresses.push(it.url())),
  });
  await isKept(lab.page);
  site.isDown = true;
  try {
    const later = await browser.open("#/lesson/pack-two-bit", { beside: lab });
    await later.sees(later.backend("SIMD128"), "agrees");
  } finally {
    site.isDown = false;
  }
  assert.ok(addresses.some((address) => address.endsWith(".woff2")));
  assert.deepEqual(
    addresses.filter(
      (address) => !address.startsWith(site.address) && !address.startsWith("data:"),
    ),
    [],
  );
  await lab.close();
});

test("an update waits to be asked, then brings only new files and keeps the work", async () => {
  const lab = await browser.open();
  await isKept(lab.page);
  await lab.page.reload();
  await lab.field("values[0]").fill("103");
  await lab.gives("total = 180");
  const folders = () =>
    lab.page.evaluate(() => [
      ...new Set(
        performance
          .getEntriesByType("resource")
          .flatMap((it) => it.name.match(/build-[^/]+/) ?? []),
      ),
    ]);
  const [old] = await folders();
  const unchanged = site.change;
  site.change = (name, bytes) =>
    name.includes("/") ? bytes : bytes.toString().replaceAll(old, `${old}-next`);
  await lab.page.evaluate(() =>
    navigator.serviceWorker.ready.then((it) => it.update()).then(() => true),
  );
  await lab.sees(lab.page.getByRole("button"), "A new version is ready");
  assert.deepEqual(await folders(), [old]);
  await Promise.all([lab.page.waitForEvent("load"), lab.press("A new version is ready: reload")]);
  await lab.gives("total = 180");
  assert.deepEqual(await folders(), [`${old}-next`]);
  site.change = unchanged;
  await lab.close();
});

test("a lesson's first picture needs under 1 MB, and an edit made before the engine arrives is run", async () => {
  const { lab, bytes, release } = await browser.openWithoutEngine("");
  assert.ok(bytes < 1e6, `${bytes} bytes`);
  await lab.gives("total = 80");
  await lab.page.getByRole("progressbar", { name: "Download" }).waitFor();
  await lab.field("values[0]").fill("103");
  release();
  await lab.gives("total = 180");
  await lab.close();
});

test("a browser without WebAssembly gets a sentence", async () => {
  const lab = await browser.open("", {
    waits: false,
    prepare: (page) => page.addInitScript(() => delete globalThis.WebAssembly),
  });
  await lab.sees(lab.page.locator("body"), "this browser lacks WebAssembly");
  await lab.close();
});
