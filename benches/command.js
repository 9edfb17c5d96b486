// Grading a class, and the stepper beside Oclgrind.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import {
  elapsed,
  find,
  has,
  LANELAB,
  loadExperiment,
  report,
  run,
  scratch,
  times,
} from "./measure.js";

const answers = find("lessons/exercises/workgroup-sum", /^(solution|wrong)/).map((file) => [
  path.extname(file),
  fs.readFileSync(file, "utf8"),
]);
answers.push([
  ".cu",
  "__global__ void hangs(const unsigned *values, unsigned *out) { while (values[0]) {} }",
]);
const grading = {};
for (const [name, kinds] of Object.entries({
  "300 right": answers.slice(0, 2),
  "300 right, wrong and endless": answers,
})) {
  const files = Array.from({ length: 300 }, (_, i) =>
    scratch(i + kinds[i % kinds.length][0], kinds[i % kinds.length][1]),
  );
  let marks;
  const milliseconds = elapsed(() => {
    marks = JSON.parse(spawnSync(LANELAB, ["grade", "workgroup-sum", "--json", ...files]).stdout);
  });
  grading[name] = {
    seconds: milliseconds / 1000,
    passed: marks.filter((mark) => mark.passed).length,
  };
}
report("Grading workgroup-sum", grading);

const checking = {};
for (const file of has("oclgrind-kernel") ? find("benches/others", /-cl.json$/) : []) {
  const n = 1 << 16;
  const experiment = { ...loadExperiment(file), sizes: { n } };
  // Oclgrind's inputs are 0, 1, 2 …, so Lanelab's are too.
  const lines = Object.values(experiment.args)
    .flatMap(Object.values)
    .map((values) => {
      if (Array.isArray(values)) return `<size=4> ${n}`;
      Object.assign(values, { fill: "iota", mod: undefined, scale: undefined });
      return `<size=${4 * n} range=0:1:${n - 1}>`;
    });
  const heading = [
    scratch("kernel.cl", experiment.source),
    "run",
    `${n} 1 1`,
    `${experiment.workgroup_size[0]} 1 1`,
  ];
  const [simulation, own] = [
    scratch("kernel.sim", [...heading, ...lines, ""].join("\n")),
    scratch("kernel.json", experiment),
  ];
  checking[path.basename(file, ".json")] = {
    Oclgrind: times(3, () => elapsed(() => run("oclgrind-kernel", "--data-races", simulation))),
    stepper: times(3, () => elapsed(() => run(LANELAB, "run", own))),
  };
}
report("65,536 work items with races checked, whole processes", checking, ["Oclgrind", "stepper"]);
