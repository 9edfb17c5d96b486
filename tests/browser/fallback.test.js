import assert from "node:assert/strict";
import { after, test } from "node:test";
import { loadExperiment, startBrowser } from "./page.js";

const browser = await startBrowser({ webgpu: false });
after(() => browser.close());

test("without WebGPU the kernel runs on SIMD128, and the page says so", async () => {
  const lab = await browser.open();
  await lab.press("Run");
  await lab.sees(lab.backend("WebGPU"), /no WebGPU adapter.*ran on SIMD128 instead/);
  await lab.sees(lab.backend("SIMD128"), /total = 80.*agrees/s);
  await lab.close();
});

test("lanelab.run is rejected when the named back end cannot run", async () => {
  const lab = await browser.open();
  const run = lab.page.evaluate(
    (it) => lanelab.run(it, { backend: "gpu" }),
    loadExperiment("lessons/tree-sum/wgsl.json"),
  );
  await assert.rejects(run, /no WebGPU adapter/);
  await lab.close();
});
