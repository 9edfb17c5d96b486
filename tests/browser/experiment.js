import fs from "node:fs";
import path from "node:path";

/** With its kernel, or another file beside it, as `source`. */
export function loadExperiment(file, kernelFile) {
  const { kernel, ...experiment } = JSON.parse(fs.readFileSync(file, "utf8"));
  return {
    ...experiment,
    source: fs.readFileSync(path.join(path.dirname(file), kernelFile ?? kernel), "utf8"),
  };
}
