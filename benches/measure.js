// What the benchmarks share. Times are medians, in milliseconds.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

export { loadExperiment } from "../tests/browser/experiment.js";

export const LANELAB = process.env.LANELAB ?? "target/release/lanelab";
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "lanelab-bench-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true }));

/** The paths under `root` that match. */
export const find = (root, pattern) =>
  fs
    .readdirSync(root, { recursive: true })
    .filter((name) => pattern.test(name))
    .sort()
    .map((name) => path.join(root, name));

export function scratch(name, content) {
  const file = path.join(folder, name);
  fs.writeFileSync(file, typeof content === "string" ? content : JSON.stringify(content));
  return file;
}

/** The standard output of a program that must not fail. */
export function run(program, ...words) {
  const { status, stdout, stderr, error } = spawnSync(program, words, {
    encoding: "utf8",
    maxBuffer: 1 << 30,
  });
  if (status !== 0)
    throw new Error(`${program} ${words.join(" ")}: ${error ?? stderr + stdout.slice(0, 500)}`);
  return stdout;
}

export const has = (program) => spawnSync("which", [program]).status === 0;
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const times = (count, work) => median(Array.from({ length: count }, work));

export function elapsed(work) {
  const start = performance.now();
  work();
  return performance.now() - start;
}

/** The kernel's own time through `lanelab time`. */
export function kernelTime(experiment, on) {
  const line = JSON.parse(
    run(LANELAB, "time", scratch("timed.json", experiment), "--elements", "1", "--on", on),
  );
  if (!line.timing || line.timing.check.includes("✗")) throw new Error(JSON.stringify(line));
  return line.timing.kernel;
}

/** Prints the rows, and for each pair of columns how many times faster the second is. */
export function report(title, rows, ...pairs) {
  const rounded = (row) =>
    Object.entries(row).map(([name, value]) => [name, Number(value.toPrecision(3))]);
  console.log(`\n${title}`);
  console.table(
    Object.fromEntries(
      Object.entries(rows).map(([name, row]) => [name, Object.fromEntries(rounded(row))]),
    ),
  );
  for (const [slow, fast] of pairs) {
    const ratios = Object.values(rows)
      .map((row) => row[slow] / row[fast])
      .filter(Number.isFinite);
    const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
    console.log(
      `${fast} over ${slow}: ${mean.toPrecision(3)}x geometric mean, ${Math.min(...ratios).toPrecision(3)}x at worst`,
    );
  }
}
