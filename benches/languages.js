// A kernel in each language that the compiler was not tuned to, small and large, in the page and on
// the command line.
import fs from "node:fs";
import { startBrowser } from "../tests/browser/page.js";
import {
  elapsed,
  find,
  has,
  kernelTime,
  LANELAB,
  loadExperiment,
  median,
  report,
  run,
  scratch,
  times,
} from "./measure.js";

const browser = await startBrowser({ isolated: true });
const lab = await browser.open();
const [small, large] = [{}, {}];
async function inPage(experiment, backend) {
  const runs = [];
  while (runs.length < 5) {
    const start = performance.now();
    const { findings, milliseconds } = await lab.page.evaluate(
      ([it, backend]) => lanelab.run(it, { backend, outputs: false }),
      [experiment, backend],
    );
    if (findings.length) throw new Error(findings[0].message);
    runs.push(backend === "step" ? performance.now() - start : milliseconds.run);
  }
  return median(runs);
}
for (const file of find("benches/others", /json$/)) {
  const [name, experiment] = [JSON.parse(fs.readFileSync(file)).kernel, loadExperiment(file)];
  small[name] = {
    page: await inPage(experiment, "step"),
    "command line": times(5, () => elapsed(() => run(LANELAB, "run", file))),
  };
  const grown = { ...experiment, sizes: { n: 1 << 22 } };
  large[name] = { page: await inPage(grown, "simd"), "command line": kernelTime(grown, "simd") };
  if (!/foreach|shfl/.test(experiment.source))
    large[name]["one lane"] = kernelTime(grown, "one-lane");
}
await browser.close();
report("1,024 elements on the stepper, from the call to the report", small);
report("4,194,304 elements on SIMD128, the kernel alone", large, ["one lane", "command line"]);

const packing = {
  ...loadExperiment("benches/kernels/pack2.large.json"),
  sizes: { n: 100_003_840 },
  workgroups: ["n/4096"],
};
packing.args = {
  values: { u32: { len: "n", fill: "hash", mod: 4 } },
  out: { u32: { len: "n/16" } },
};
const peaks = {};
for (const on of has("time") ? ["simd", "gpu"] : []) {
  const [peak, file] = [scratch("peak", ""), scratch("pack.json", packing)];
  const line = run(
    "time",
    "-f",
    "%M",
    "-o",
    peak,
    LANELAB,
    "time",
    file,
    "--elements",
    "1",
    "--on",
    on,
  );
  const kilobytes = Number(fs.readFileSync(peak, "utf8"));
  const { timing, refused } = JSON.parse(line);
  if (refused) console.log(refused);
  else
    peaks[on] = {
      milliseconds: timing.kernel,
      "buffers, MB": timing.bytes / 1e6,
      "peak, MB": kilobytes * 1.024e-3,
    };
}
report("Packing 100 million 2-bit values on the command line", peaks);
