import assert from "node:assert/strict";
import { after, test } from "node:test";
import { loadExperiment, startBrowser } from "./page.js";

const browser = await startBrowser({ isolated: true });
after(() => browser.close());

test("an isolated page shares a launch among workers, and their atomics lose nothing", async () => {
  const lab = await browser.open();
  const experiment = loadExperiment("benches/kernels/histogram.large.json");
  const run = (threads) =>
    lab.page.evaluate(
      ([it, threads]) => lanelab.run(it, { backend: "simd", threads }),
      [experiment, threads],
    );
  const [alone, together] = [await run(1), await run(2)];
  assert.ok(await lab.page.evaluate(() => crossOriginIsolated));
  assert.deepEqual(together.outputs, alone.outputs);
  assert.equal(
    together.outputs.out.u32.reduce((sum, count) => sum + count),
    4194304,
  );
  await lab.close();
});
