// How quickly the page answers, what it holds in memory, and what it downloads.
import fs from "node:fs";
import zlib from "node:zlib";
import { startBrowser } from "../tests/browser/page.js";
import { find, loadExperiment, median, report } from "./measure.js";

const browser = await startBrowser({ isolated: true });
const tree = loadExperiment("lessons/ladder-sequential/wgsl.json");
const long = {
  language: "cuda",
  workgroup_size: [256],
  source:
    "__global__ void mix(unsigned *x) {\n  unsigned own = x[threadIdx.x];\n  for (int i = 0; i < 33333; i++)\n    own = own * 5 + 1;\n  x[threadIdx.x] = own;\n}",
  args: { x: { u32: { len: 256, fill: "hash" } } },
};

/**
 * Gives a control each value in turn, and times until the sentence and the picture have been
 * replaced and laid out.
 */
async function respond({ label, values }) {
  const times = [];
  for (const value of values) {
    const [control, sentence] = [`[aria-label="${label}"]`, ".sentence"].map((it) =>
      document.querySelector(it),
    );
    const start = performance.now();
    await new Promise((drawn, failed) => {
      const observer = new MutationObserver(() => drawn(observer.disconnect()));
      observer.observe(sentence, { childList: true });
      setTimeout(failed, 5000, `${label} = ${value} changed nothing`);
      control.value = value;
      control.dispatchEvent(new Event("input", { bubbles: true }));
    });
    await scheduler.yield();
    sentence.getBoundingClientRect();
    times.push(performance.now() - start);
    await new Promise((rested) => setTimeout(rested, values.length > 100 ? 0 : 60));
  }
  return times;
}

const count = (length, value) => Array.from({ length }, (_, i) => value(i));
const engineMegabytes = (lab) =>
  lab.page.workers()[0].evaluate("wasm_bindgen().then((it) => it.memory.buffer.byteLength / 1e6)");
const [latency, memory] = [{}, {}];
async function time(name, lab, label, values) {
  const times = await lab.page.evaluate(respond, { label, values });
  latency[name] = { median: median(times), slowest: Math.max(...times) };
}

for (const experiment of [tree, loadExperiment("lessons/ladder-sequential/cuda.json")]) {
  const lab = await browser.open("#/playground", { experiment });
  await time(
    `an edit, 256 lanes of ${experiment.language}`,
    lab,
    "values[0]",
    count(21, (i) => i + 1),
  );
  await lab.page.evaluate(respond, { label: "values[0]", values: count(101, (i) => i + 100) });
  memory[`${experiment.language}, 122 edits`] = { megabytes: await engineMegabytes(lab) };
  await lab.page.evaluate(respond, { label: "values[0]", values: count(1000, (i) => i + 1000) });
  memory[`${experiment.language}, 1,122 edits`] = { megabytes: await engineMegabytes(lab) };
  await lab.close();
}
const lab = await browser.open("#/playground", { experiment: long });
await lab.sees(lab.page.locator(".counter"), "of 100,0");
for (const view of ["Lanes", "Flow"]) {
  await lab.tab(view);
  await time(
    `a step among 100,000, in ${view}`,
    lab,
    "Timeline",
    count(21, (i) => 50_000 + i),
  );
  await time(
    `a jump among 100,000, in ${view}`,
    lab,
    "Timeline",
    count(21, (i) => (i * 61_803 + 7) % 100_000),
  );
}
memory["100,000 steps of 256 lanes"] = { megabytes: await engineMegabytes(lab) };

const compiling = {};
for (const file of find("lessons", /^[^/]*\/[^/]*json$/)) {
  const experiment = loadExperiment(file);
  const compile = () => lab.page.evaluate((it) => lanelab.run(it, { backend: "simd" }), experiment);
  compiling[experiment.language] ??= [];
  compiling[experiment.language].push((await compile()).milliseconds.compile);
}
for (const [language, times] of Object.entries(compiling)) {
  latency[`source to module, ${language}`] = { median: median(times), slowest: Math.max(...times) };
}
await lab.close();

const { bytes, release } = await browser.openWithoutEngine("");
release();
const engine = zlib.gzipSync(fs.readFileSync(find("dist", /worker_bg.wasm/)[0])).length;
await browser.close();
report("From a change to its picture", latency);
report("The engine's memory", memory);
report("Downloads, in gzipped kB", {
  "opening page": { "before its picture": bytes / 1e3, "the engine": engine / 1e3 },
});
