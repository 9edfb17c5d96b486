import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { startBrowser } from "./page.js";

const browser = await startBrowser();
after(() => browser.close());

async function audit(lab, where) {
  await lab.page.evaluate(
    `${axe.source}; Promise.all(document.getAnimations().map((it) => it.finish())).then(() => true)`,
  );
  const { violations } = await lab.page.evaluate(() => axe.run({ resultTypes: ["violations"] }));
  const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    grave.map(({ id, nodes }) => `${where}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
}

for (const theme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${theme} theme`, async () => {
    const lab = await browser.open("", { tour: true, kept: { "theme:": theme } });
    await audit(lab, "the opening page");
    await lab.press("Skip the tour");
    await lab.press("More");
    await lab.goTo(6);
    for (const [view, text] of Object.entries({
      Lanes: "runs now",
      Memory: "workgroup",
      Cost: "Warp",
      Compiled: "local.get",
      Scale: "Measure",
    })) {
      await lab.tab(view);
      await lab.sees(lab.page.getByRole("tabpanel"), text);
      await audit(lab, view);
    }
    await lab.tab("Flow");
    for (let page = 0; page < 3; page++) await lab.press("Read on");
    await lab.press("Delete the barrier in the loop");
    await lab.sees(lab.findings, "Data race");
    await audit(lab, "a race");
    await lab.press("Share");
    await audit(lab, "sharing");
    await lab.press("Close");
    await lab.follow("Lessons");
    await audit(lab, "the contents");
    await lab.follow("Exercise");
    await lab.press("Check my answer");
    await lab.sees(lab.backend("Mark"), "✗");
    await audit(lab, "an exercise");
    await lab.close();
  });
}

test("the keyboard reaches every part, and the pictures have tables", async () => {
  const lab = await browser.open("#/playground");
  const reached = new Set();
  for (let presses = 0; presses < 200 && !reached.has("Timeline"); presses++) {
    // Escape lets Tab leave the editor.
    await lab.page.keyboard.press("Escape");
    await lab.page.keyboard.press("Tab");
    reached.add(
      await lab.page.evaluate(
        () => document.activeElement.ariaLabel ?? document.activeElement.textContent,
      ),
    );
  }
  const wanted = [
    "Lessons",
    "Share",
    "Kernel source",
    "Memory",
    "Table",
    "Run",
    "Step",
    "Timeline",
  ];
  assert.deepEqual(
    wanted.filter((name) => !reached.has(name)),
    [],
  );
  await lab.press("Table");
  for (const view of ["Flow", "Memory", "Lanes", "Cost"]) {
    await lab.tab(view);
    await lab.page.getByRole("tabpanel", { name: view }).getByRole("table").first().waitFor();
  }
  await lab.close();
});

test("nothing overflows a phone", async () => {
  for (const address of ["#/lesson/tree-sum", "#/playground", "#/exercise/workgroup-sum"]) {
    const lab = await browser.open(address, { viewport: { width: 380, height: 740 } });
    assert.ok(
      await lab.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      address,
    );
    await lab.close();
  }
});
