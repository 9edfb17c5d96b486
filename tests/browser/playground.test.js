import assert from "node:assert/strict";
import { after, test } from "node:test";
import { IS_FIREFOX, loadExperiment, startBrowser } from "./page.js";

const browser = await startBrowser({ webgpu: true });
after(() => browser.close());
const NEEDS_WEBGPU = { skip: IS_FIREFOX };
const TREE_SUM = loadExperiment("lessons/tree-sum/wgsl.json");

test("the opening page sums sixteen values, and follows an edit to one of them", async () => {
  const lab = await browser.open();
  await lab.sees(lab.backend("Stepper"), "total = 80");
  await lab.field("values[0]").fill("0x10");
  await lab.sees(lab.backend("Stepper"), "total = 93");
  await lab.sees(lab.page.getByRole("tabpanel"), "93");
  await lab.field("values[1]").fill("-1");
  await lab.sees(lab.page.getByRole("alert"), "does not fit u32");
  await lab.page.reload();
  await lab.sees(lab.backend("Stepper"), "total = 93");
  await lab.close();
});

test("buttons and keys move through the run in both directions", async () => {
  const lab = await browser.open();
  await lab.press("Start");
  await lab.press("Step");
  await lab.sees(lab.sentence, "Line 7. All 16 lanes run");
  await lab.page.keyboard.press("ArrowRight");
  await lab.sees(lab.sentence, "Line 8.");
  await lab.press("Next barrier");
  await lab.sees(lab.sentence, "Line 13.");
  await lab.page.keyboard.press("ArrowLeft");
  await lab.sees(lab.sentence, /Lanes 0–7 run; 8 wait, as lane < stride is false.*3 \+ 5 = 8/);
  await lab.sees(lab.page.locator(".current-line"), "tile[lane] += tile[lane + stride]");
  await lab.tab("Lanes");
  await lab.sees(lab.page.getByRole("tabpanel"), "stride");
  await lab.page.getByRole("combobox", { name: "Speed" }).selectOption("60/s");
  await lab.press("Play");
  await lab.sees(lab.sentence, "total = tile[0]");
  await lab.close();
});

test("WebGPU waits to be asked, then agrees and is named as software", NEEDS_WEBGPU, async () => {
  const lab = await browser.open();
  await lab.sees(lab.backend("SIMD128"), /total = 80.*agrees/s);
  await lab.sees(lab.backend("WebGPU"), "Waits for you");
  await lab.press("Run");
  await lab.sees(lab.backend("WebGPU"), /software adapter.*total = 80.*agrees/s);
  await lab.close();
});

test("an error is underlined, and the inputs survive it", async () => {
  const lab = await browser.open();
  await lab.field("values[0]").fill("103");
  await lab.paste(TREE_SUM.source.replace("= values[", "= valeus["));
  await lab.sees(lab.findings, "Did you mean values?");
  await lab.sees(lab.page.locator(".cm-lintRange-error"), "valeus");
  await lab.paste(TREE_SUM.source);
  await lab.sees(lab.backend("Stepper"), "total = 180");
  await lab.close();
});

test("a pasted kernel runs at once in all five views", async () => {
  const lab = await browser.open("#/playground");
  await lab.paste(loadExperiment("tests/cases/wgsl/bitonic-sort-each-workgroup.json").source);
  await lab.sees(lab.backend("Stepper"), "1, 2, 3, 4, 5, 6");
  const marks = {
    Lanes: "runs now",
    Memory: "workgroup",
    Cost: "Warp instructions",
    Compiled: "local.get",
  };
  for (const [view, text] of Object.entries(marks)) {
    await lab.tab(view);
    await lab.sees(lab.page.getByRole("tabpanel"), text);
  }
  await lab.tab("Flow");
  await lab.page.getByRole("tabpanel", { name: "Flow" }).locator("svg").first().waitFor();
  for (const format of ["SVG", "PNG"]) {
    const [download] = await Promise.all([lab.page.waitForEvent("download"), lab.press(format)]);
    assert.ok(download.suggestedFilename().endsWith(format.toLowerCase()));
  }
  await lab.close();
});

test("deleting the barrier shows a race, going wrong, beside a schedule that does not", async () => {
  const lab = await browser.open();
  await lab.paste(TREE_SUM.source.replace("    workgroupBarrier();\n", ""));
  await lab.sees(lab.findings, /two answers.*lock-step: total = 80.*Data race/s);
  assert.doesNotMatch(await lab.backend("Stepper").innerText(), /total = 80/);
  await lab.press("Side by side");
  await lab.page.getByRole("tabpanel", { name: "Other schedule" }).waitFor();
  await lab.press("Show me");
  await lab.sees(lab.sentence, "Line 11.");
  await lab.close();
});

test("an endless loop is reported, and never reaches the GPU", async () => {
  const lab = await browser.open();
  await lab.paste(TREE_SUM.source.replace("stride /= 2", "stride += 0"));
  await lab.sees(lab.findings, "Runaway loop");
  await lab.press("Run");
  await lab.press("Stop");
  await lab.sees(lab.backend("SIMD128"), "Stopped");
  await lab.sees(lab.backend("WebGPU"), "Waits for you");
  await lab.paste(TREE_SUM.source);
  await lab.sees(lab.backend("Stepper"), "total = 80");
  await lab.close();
});

test(
  "lanelab.run reports on the named back end and leaves the page alone",
  NEEDS_WEBGPU,
  async () => {
    const lab = await browser.open();
    const experiment = {
      ...TREE_SUM,
      args: { values: { u32: { len: 16, fill: "iota" } }, total: { u32: [0] } },
    };
    for (const backend of ["step", "simd", "gpu"]) {
      const report = await lab.page.evaluate(
        ([it, backend]) => lanelab.run(it, { backend }),
        [experiment, backend],
      );
      assert.deepEqual([report.backend, report.outputs], [backend, { total: { u32: [120] } }]);
    }
    await lab.sees(lab.backend("Stepper"), "total = 80");
    await lab.close();
  },
);

test("a lost device is said, and the next run gets a new one", NEEDS_WEBGPU, async () => {
  const lab = await browser.open();
  const [worker] = lab.page.workers();
  await worker.evaluate(() => {
    const { submit } = GPUQueue.prototype;
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      const device = await requestDevice.call(this, descriptor);
      GPUAdapter.prototype.requestDevice = requestDevice;
      device.queue.submit = (work) => [submit.call(device.queue, work), device.destroy()];
      return device;
    };
  });
  await lab.press("Run");
  await lab.sees(lab.backend("WebGPU"), /device was lost.*ran on SIMD128 instead/s);
  await lab.press("Run");
  await lab.sees(lab.backend("WebGPU"), /total = 80.*agrees/s);
  await lab.close();
});
