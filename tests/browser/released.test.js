// What the first release stored, in tests/released, opens whole.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { startBrowser } from "./page.js";

const browser = await startBrowser();
after(() => browser.close());
const text = (name) => fs.readFileSync(`tests/released/${name}.json`, "utf8");
const BACKUP = JSON.parse(text("lanelab-work")).kept;

for (const { about, fragment, step, sentence } of JSON.parse(text("links"))) {
  test(`a released link opens at its statement: ${about}`, async () => {
    const lab = await browser.open(fragment);
    await lab.sees(lab.page.locator(".counter"), `step ${step} of`);
    await lab.sees(lab.sentence, sentence);
    await lab.close();
  });
}

/** The page shows both drafts, and Undo brings back what the playground had. */
async function showsTheWork(lab) {
  const saved = async () => JSON.parse(await lab.save("Save the experiment"));
  const visit = async (address, wanted) => {
    await lab.page.evaluate((address) => location.assign(address), address);
    await lab.sees(lab.field("Kernel source"), wanted);
  };
  await visit("#/exercise/add-ten", "// my");
  assert.deepEqual(await saved(), BACKUP["lanelab:draft:#/exercise/add-ten"]);
  await visit("#/lesson/tree-sum", "fn sum");
  await lab.gives("total = 180");
  assert.deepEqual(await saved(), BACKUP["lanelab:draft:#/lesson/tree-sum"]);
  await visit("#/playground", "A running total");
  await lab.press("Undo");
  await lab.sees(lab.field("Kernel source"), "behind Undo");
  assert.deepEqual(await saved(), BACKUP["lanelab:undo:#/playground"]);
}

test("released local storage gives its drafts and its Undo", async () => {
  const stored = Object.entries(JSON.parse(text("local-storage")));
  const kept = Object.fromEntries(
    stored.map(([key, value]) => [key.replace("lanelab:", ""), JSON.parse(value)]),
  );
  const lab = await browser.open("#/lesson/tree-sum", { kept });
  await showsTheWork(lab);
  await lab.close();
});

test("a released backup gives the same", async () => {
  const lab = await browser.open("#/lesson/tree-sum");
  await lab.openFiles({ "lanelab-work.json": text("lanelab-work") });
  await lab.gives("total = 180");
  await showsTheWork(lab);
  await lab.close();
});
