// Nothing typed is lost.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { loadExperiment, startBrowser } from "./page.js";

const browser = await startBrowser();
after(() => browser.close());
const TREE_SUM = loadExperiment("lessons/tree-sum/wgsl.json");

async function changed() {
  const lab = await browser.open("#/lesson/tree-sum");
  await lab.field("values[0]").fill("103");
  await lab.gives("total = 180");
  return lab;
}

test("a link holds the inputs, view and step, leaves drafts alone, and obeys back and forward", async () => {
  const lab = await changed();
  await lab.tab("Lanes");
  await lab.goTo(5);
  await lab.sees(lab.page.locator(".counter"), "step 5 of");
  const link = await lab.share();
  await lab.press("Share");
  await lab.page.getByRole("img", { name: "The link as a QR code" }).waitFor();
  await lab.press("Close");
  await lab.field("values[0]").fill("4");
  await lab.gives("total = 81");
  await lab.page.evaluate((link) => location.assign(link), link);
  await lab.gives("total = 180");
  await lab.sees(lab.page.locator(".counter"), "step 5 of");
  await lab.page.getByRole("tabpanel", { name: "Lanes" }).waitFor();
  await lab.sees(lab.backend("WebGPU"), "Waits for you");
  await lab.page.evaluate(() => history.back());
  await lab.gives("total = 81");
  await lab.page.evaluate(() => history.forward());
  await lab.gives("total = 180");
  await lab.page.evaluate((link) => location.assign(link.slice(0, -9)), link);
  await lab.sees(lab.notice, "cut short");
  await lab.close();
});

test("a damaged link says so, even where the opening page that replaces it has a draft", async () => {
  const lab = await browser.open("#/share/1/cut", {
    kept: { "draft:#/lesson/tree-sum": TREE_SUM },
  });
  await lab.sees(lab.notice, "cut short");
  await lab.close();
});

test("a reset can be undone, even after a reload", async () => {
  const lab = await changed();
  await lab.press("Reset");
  await lab.gives("total = 80");
  await lab.page.reload();
  await lab.press("Undo");
  await lab.gives("total = 180");
  await lab.close();
});

test("two tabs keep each other's work", async () => {
  const first = await changed();
  const second = await browser.open("#/lesson/tree-sum", { beside: first });
  await second.field("values[1]").fill("1001");
  await second.gives("total = 1180");
  await first.page.bringToFront();
  await first.gives("total = 1180");
  await first.close();
});

test("full storage is said plainly, and the work lasts as long as the tab", async () => {
  const lab = await browser.open("#/lesson/tree-sum");
  await lab.page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("", "QuotaExceededError");
    };
  });
  await lab.field("values[0]").fill("103");
  await lab.sees(lab.notice, "storage is full or blocked");
  await lab.follow("Playground");
  await lab.page.evaluate(() => history.back());
  await lab.gives("total = 180");
  await lab.close();
});

test("all drafts export to one file, and experiments save and open again", async () => {
  const lab = await changed();
  const [work, experiment] = [
    await lab.save("Export all drafts and progress"),
    await lab.save("Save the experiment"),
  ];
  assert.equal(await lab.save("Save the kernel"), TREE_SUM.source);
  await lab.close();
  for (const text of [work, experiment]) {
    const other = await browser.open("#/lesson/tree-sum");
    await other.openFiles({ "saved.json": text });
    await other.gives("total = 180");
    await other.close();
  }
});

test("a dropped kernel opens in its language, at an address of its own", async () => {
  const lab = await changed();
  await lab.page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(
      new File(
        ["\ufeffkernel void f(global int *out) {\r\n\tout[get_global_id(0)] = 42; }"],
        "f.cl",
      ),
    );
    document.body.dispatchEvent(
      new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }),
    );
  });
  await lab.gives("42, 42");
  await lab.page.evaluate(() => history.back());
  await lab.gives("total = 180");
  await lab.close();
});

test("a crashed worker is replaced, with the work intact", async () => {
  const keepWorkers = () => {
    globalThis.Worker = class extends Worker {
      constructor(address) {
        super(address);
        globalThis.lastWorker = this;
      }
    };
  };
  const lab = await browser.open("#/lesson/tree-sum", {
    prepare: (page) => page.addInitScript(keepWorkers),
  });
  await lab.field("values[0]").fill("103");
  await lab.sees(lab.backend("SIMD128"), "total = 180");
  await lab.page.evaluate(() => lastWorker.dispatchEvent(new ErrorEvent("error")));
  await lab.goTo(1);
  await lab.sees(lab.sentence, "Line 7.");
  await lab.field("values[1]").fill("2");
  await lab.gives("total = 181");
  await lab.close();
});
