// Whole programs through the command line and the page, and how time grows with launches.
import fs from "node:fs";
import path from "node:path";
import { startBrowser } from "../tests/browser/page.js";
import { elapsed, find, LANELAB, median, report, run, scratch, times } from "./measure.js";

const browser = await startBrowser({ isolated: true });
const lab = await browser.open("#/playground");

async function inPage(experiment, backend) {
  const timeOnce = async ([experiment, backend]) => {
    const start = performance.now();
    const { findings } = await lanelab.run(experiment, { backend, outputs: false });
    if (findings.some((finding) => finding.severity === "error")) throw findings;
    return performance.now() - start;
  };
  const measured = [];
  while (measured.length < 3) {
    measured.push(await lab.page.evaluate(timeOnce, [experiment, backend]));
  }
  return median(measured);
}

function onCommandLine(experiment, backend) {
  const file = scratch("timed.json", experiment);
  return times(3, () => elapsed(() => run(LANELAB, "run", file, "--backend", backend)));
}

const program = (source) => ({ language: "cuda", main: [], source });

const programs = {};
for (const file of find("benches/programs", /cu$/)) {
  const experiment = program(fs.readFileSync(file, "utf8"));
  programs[path.basename(file)] = {
    "checked: command": onCommandLine(experiment, "step"),
    "checked: page": await inPage(experiment, "step"),
    "SIMD128: command": onCommandLine(experiment, "simd"),
    "SIMD128: page": await inPage(experiment, "simd"),
  };
}
report("Whole programs, from source to report", programs);

const KERNEL = "__global__ void bump(int *v) { v[threadIdx.x] += 1; }";
const repeating = {
  experiment: (count) => ({
    language: "cuda",
    source: KERNEL,
    workgroup_size: [64],
    args: { v: { i32: { len: 64 } } },
    launches: [{ entry: "bump", repeat: count }],
  }),
  program: (count) =>
    program(`${KERNEL}
      int main() {
        int *v;
        cudaMalloc(&v, 64 * sizeof(int));
        cudaMemset(v, 0, 64 * sizeof(int));
        for (int i = 0; i < ${count}; i++) bump<<<1, 64>>>(v);
        return cudaDeviceSynchronize();
      }`),
};
const launching = {};
for (const [host, make] of Object.entries(repeating)) {
  for (const backend of ["step", "simd"]) {
    for (const [place, time] of Object.entries({ command: onCommandLine, page: inPage })) {
      const [few, many] = [await time(make(400), backend), await time(make(4000), backend)];
      launching[`${host}, ${backend}, ${place}`] = { 400: few, 4000: many, ratio: many / few };
    }
  }
}
report("Launches of 64 lanes", launching);

await browser.close();
