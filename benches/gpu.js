// On an NVIDIA GPU with nvcc: the tuned reduction beside CUB, and the course's CUDA kernels beside
// nvcc's own build.
import fs from "node:fs";
import path from "node:path";
import { find, kernelTime, loadExperiment, report, run, scratch } from "./measure.js";

function nvcc(source) {
  const file = scratch("timed.cu", source);
  run("nvcc", "-O3", "-arch=native", "-w", "-Ibenches", file, "-o", `${file}.run`);
  return run(`${file}.run`).trim().split("\n").map(Number);
}

const [reductions, cub] = [{}, nvcc('#include "cub.cu"')];
for (const power of [24, 27, 28]) {
  for (const [operation, name] of ["sum", "min", "max", "or"].entries()) {
    const experiment = {
      ...loadExperiment("lessons/ladder-tuned/wgsl.json"),
      sizes: { n: 2 ** power },
    };
    experiment.overrides.OPERATION = operation;
    experiment.args.result.u32 = [name === "min" ? 2 ** 32 - 1 : 0];
    reductions[`${name} of 2^${power}`] = {
      CUB: cub.shift(),
      Lanelab: kernelTime(experiment, "gpu"),
    };
  }
}
report("Reductions of u32", reductions, ["CUB", "Lanelab"]);

/** Every lesson and exercise whose CUDA kernel is one launch that grows with its sizes. */
function* scalable() {
  for (const file of find("lessons", /\/(cuda|experiment).json$/)) {
    const kernel = file.includes("exercises") ? "solution.cu" : undefined;
    if (kernel && !fs.existsSync(path.join(path.dirname(file), kernel))) continue;
    const experiment = { ...loadExperiment(file, kernel), language: "cuda" };
    const grows = (names) =>
      names.every((name) =>
        experiment.workgroups?.some((count) => `${count}`.match(`\\b${name}\\b`)),
      );
    const sizes = [{ n: 1 << 22 }, { rows: 2048, cols: 2048 }, { width: 2048, height: 2048 }].find(
      (it) => grows(Object.keys(it)),
    );
    if (!sizes || experiment.launches) continue;
    Object.assign(experiment.sizes, sizes, experiment.sizes.inner && { inner: 512 });
    yield [path.basename(path.dirname(file)), experiment];
  }
}

const kernels = {};
for (const [name, experiment] of scalable()) {
  const value = (size) =>
    new Function(...Object.keys(experiment.sizes), `with (Math) return ${size}`)(
      ...Object.values(experiment.sizes),
    );
  const [, entry, parameters] = experiment.source.match(/__global__ void (\w+)\(([^)]*)\)/);
  const given = parameters.split(",").map((parameter) => {
    const argument = experiment.args[parameter.match(/\w+$/)[0]];
    const [[type, values]] = Object.entries(argument);
    if (!parameter.includes("*")) return value(values[0]);
    argument[type] = { len: values.len ?? values.length, fill: "iota", mod: 10 };
    return `digits<${{ u32: "unsigned", i32: "int", f32: "float" }[type]}>(${value(argument[type].len)})`;
  });
  const [grid, block] = [experiment.workgroups, experiment.workgroup_size].map(
    (sizes) => `dim3(${sizes.map(value)})`,
  );
  const main = `int main() { [](auto... given) { report([=] { ${entry}<<<${grid}, ${block}>>>(given...); }); }(${given}); }`;
  try {
    kernels[name] = {
      Lanelab: kernelTime(experiment, "gpu"),
      nvcc: nvcc(`#include "timing.cuh"\n${experiment.source}\n${main}`)[0],
    };
  } catch (error) {
    console.log(`${name} is left out: ${error.message.slice(0, 200)}`);
  }
}
report("The course's CUDA kernels at scale", kernels, ["nvcc", "Lanelab"]);
