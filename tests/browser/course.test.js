import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { startBrowser } from "./page.js";

const browser = await startBrowser();
after(() => browser.close());
const read = (name) => fs.readFileSync(`lessons/${name}`, "utf8");

test("a first visit gets a tour, which stays away once skipped", async () => {
  const lab = await browser.open("", { tour: true });
  const tour = lab.page.getByRole("complementary", { name: "Tour" });
  await lab.press("Got it");
  await lab.sees(tour, "2 of 4");
  await lab.press("Skip the tour");
  await lab.page.reload();
  await lab.gives("total = 80");
  assert.equal(await tour.count(), 0);
  await lab.close();
});

test("a lesson's facts, predictions and links come from the run, and reading it counts as progress", async () => {
  const lab = await browser.open("#/lesson/tree-sum");
  const lesson = lab.page.getByRole("region", { name: "Lesson" });
  await lab.sees(lesson, "A loop needs 15 additions");
  await lab.sees(lab.backend("Sequential"), /total = 80.*agrees/s);
  await lab.press("Read on");
  await lesson.getByRole("textbox").fill("0 and 1");
  await lesson.getByRole("textbox").press("Enter");
  await lab.sees(lesson, "✓ Yes");
  await lab.sees(lab.sentence, /Lanes 0.*1 run/);
  await lab.press("Read on");
  await lab.press("Make the last value 100");
  await lab.sees(lesson, /The total is now 1\d\d/);
  await lab.press("Read on");
  await lab.press("Delete the barrier in the loop");
  await lab.sees(lab.findings, "Data race");
  await lab.follow("Lessons");
  await lab.sees(lab.page.getByRole("main"), "You have read 1 of");
  await lab.page.getByRole("searchbox").fill("bank conflict");
  await lab.sees(lab.page.getByRole("link"), /bank/i);
  assert.equal(await lab.page.getByRole("link", { name: "Sixteen values" }).count(), 0);
  await lab.close();
});

test("an exercise opens the failing input in the stepper, and passes a right answer in another language", async () => {
  const lab = await browser.open("#/exercise/workgroup-sum");
  await lab.paste(read("exercises/workgroup-sum/solution.wgsl").replace("= 32u", "= 16u"));
  await lab.press("Check my answer");
  await lab.sees(lab.backend("Mark"), /out\[0\] is \d+, but should be \d+.*open in the stepper/);
  await lab.sees(lab.sentence, "out[");
  await lab.press("A hint");
  await lab.sees(lab.page.getByRole("heading"), "Hint 1");
  await lab.press("CUDA");
  await lab.paste(read("exercises/workgroup-sum/solution.cu"));
  await lab.press("Check my answer");
  await lab.sees(lab.backend("Mark"), "Passed");
  await lab.follow("Lessons");
  await lab.sees(lab.page.getByRole("main"), "passed 1 of");
  await lab.close();
});

test("a teacher's own lesson opens from its files, and its HTML stays text", async () => {
  const lab = await browser.open();
  await lab.openFiles({
    "lesson.md":
      "---\ntitle: <i>Mine</i>\nexperiments: wgsl.json\n---\n## Sum\n\nIt is `=total`. <img src=x onerror=alert(1)>",
    "wgsl.json": read("tree-sum/wgsl.json"),
    "sum.wgsl": read("tree-sum/sum.wgsl"),
  });
  await lab.sees(lab.page.getByRole("heading"), "<i>Mine</i>");
  await lab.sees(lab.page.getByRole("region", { name: "Lesson" }), "It is 80.");
  assert.equal(await lab.page.locator("main img").count(), 0);
  await lab.close();
});

test("a kernel of a whole .cu file runs alone, and what it prints stays text", async () => {
  const lab = await browser.open("#/playground");
  await lab.paste(`#include <cstdio>
    __global__ void square(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; printf("<b>%d</b>\\n", threadIdx.x); }
    int main() { int *out; cudaMalloc(&out, 5 * sizeof(int)); square<<<1, 5>>>(out); return 0; }`);
  await lab.press("Kernel alone");
  await lab.gives("0, 1, 4, 9, 16");
  await lab.sees(lab.findings, "<b>4</b>");
  await lab.close();
});

test("the Scale view times a kernel at growing sizes, checks it, and can be cancelled", async () => {
  const lab = await browser.open("#/lesson/ladder-tuned");
  await lab.press("More");
  await lab.tab("Scale");
  const scale = lab.page.getByRole("tabpanel", { name: "Scale" }).first();
  await lab.press("Measure");
  await lab.sees(scale, /SIMD128.*agrees/s);
  // Both in one turn, since a measurement may be over before a second click arrives.
  await scale.getByRole("button", { name: "Measure" }).evaluate(async (measure) => {
    measure.click();
    await Promise.resolve();
    measure.nextElementSibling.click();
  });
  await lab.sees(scale, "Cancelled.");
  await lab.close();
});
