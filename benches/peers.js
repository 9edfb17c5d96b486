// SIMD128 beside plain JavaScript and Chromium's CPU WebGPU, and the stepper beside wgsl_reflect,
// in one Chromium.
import fs from "node:fs";
import { startBrowser } from "../tests/browser/page.js";
import { loops } from "./loops.js";
import { loadExperiment, median, report } from "./measure.js";

/** Runs in a blank page. `peer` is the source of a plain loop, or of wgsl_reflect. */
async function timePeers({ experiment: { source, workgroups, args }, peer, isLarge }) {
  const middle = async (runs, work) => {
    const times = [];
    while (times.length < runs) {
      const start = performance.now();
      await work();
      times.push(performance.now() - start);
    }
    return times.sort((a, b) => a - b)[runs >> 1];
  };
  const arrays = Object.values(args).map((argument) => {
    const [[type, values]] = Object.entries(argument);
    const Typed = type === "f32" ? Float32Array : Uint32Array;
    const hashed = (_, i) =>
      ((Math.imul(i, 2654435761) >>> 8) % (values.mod ?? 2 ** 32)) * (values.scale ?? 1);
    return Array.isArray(values)
      ? Typed.from(values)
      : new Typed(values.len).map(values.fill ? hashed : () => 0);
  });
  const module = await import(URL.createObjectURL(new Blob([peer], { type: "text/javascript" })));
  if (!isLarge) {
    const bindings = { 0: Object.fromEntries(arrays.entries()) };
    return {
      wgsl_reflect: await middle(3, () => module.detectRaces(source, "main", workgroups, bindings)),
    };
  }
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  const compute = { module: device.createShaderModule({ code: source }) };
  const pipeline = device.createComputePipeline({ layout: "auto", compute });
  const entries = arrays.map((array, binding) => {
    const usage = GPUBufferUsage.STORAGE | GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST;
    const buffer = device.createBuffer({ size: array.byteLength, usage });
    device.queue.writeBuffer(buffer, 0, array);
    return { binding, resource: { buffer } };
  });
  const group = device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  const dispatch = () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.dispatchWorkgroups(...workgroups);
    pass.end();
    device.queue.submit([encoder.finish()]);
    return device.queue.onSubmittedWorkDone();
  };
  const [loop] = Object.values(module.default);
  return {
    "CPU WebGPU": await middle(3, dispatch),
    JavaScript: await middle(7, () => loop(...arrays)),
  };
}

const browser = await startBrowser({ webgpu: true, isolated: true });
const reflect = fs.readFileSync("node_modules/wgsl_reflect/wgsl_reflect.module.js", "utf8");
const [large, small] = [{}, {}];
for (const [name, loop] of Object.entries(loops)) {
  for (const [rows, size, peer] of [
    [large, "large", `export default { ${loop} }`],
    [small, "small", reflect],
  ]) {
    const experiment = loadExperiment(`benches/kernels/${name}.${size}.json`);
    const blank = await browser.open("blank", { waits: false });
    // wgsl_reflect does not finish every kernel.
    const patience = new Promise((passed) =>
      setTimeout(passed, size === "large" ? 60_000 : 8000, {}).unref(),
    );
    rows[name] = await Promise.race([
      blank.page.evaluate(timePeers, { experiment, peer, isLarge: size === "large" }),
      patience,
    ]).catch(() => ({}));
    await blank.close();
    const lab = await browser.open();
    const settings =
      size === "large"
        ? { "one thread": { backend: "simd", threads: 1 }, "all threads": { backend: "simd" } }
        : { stepper: {} };
    for (const [column, options] of Object.entries(settings)) {
      const once = () =>
        lab.page.evaluate(
          ([it, options]) => lanelab.run(it, options),
          [experiment, { ...options, outputs: false }],
        );
      const runs = [];
      while (runs.length < 7) runs.push((await once()).milliseconds.run);
      rows[name][column] = median(runs);
    }
    await lab.close();
  }
}
await browser.close();
report(
  `Large launches in Chromium ${browser.version}`,
  large,
  ["JavaScript", "one thread"],
  ["CPU WebGPU", "all threads"],
  ["one thread", "all threads"],
);
report("Small launches, with races checked", small, ["wgsl_reflect", "stepper"]);
