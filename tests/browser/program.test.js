// Whole programs, in a browser without WebGPU.
import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";
import { startBrowser } from "./page.js";

const browser = await startBrowser();
after(() => browser.close());

const read = (name) => fs.readFileSync(`tests/programs/${name}`, "utf8");
const output = (lab) => lab.page.getByRole("log", { name: "What the program printed" });
const strip = (lab) => lab.page.getByRole("navigation", { name: "Copies and launches" });
const number = (lab, name) => lab.page.getByRole("spinbutton", { name, exact: true });

async function choose(lab, name, value) {
  // Firefox reports a change only of what was typed.
  await number(lab, name).selectText();
  await number(lab, name).pressSequentially(String(value));
  await number(lab, name).press("Enter");
}

async function pasted(source) {
  const lab = await browser.open("#/playground");
  await lab.paste(source);
  return lab;
}

const TWO_LAUNCHES = `
__global__ void fill(int *v) { int i = blockIdx.x * blockDim.x + threadIdx.x; v[i] = i; }
__global__ void twice(int *v) { int i = blockIdx.x * blockDim.x + threadIdx.x; v[i] *= 2; }
int main(int count, char **words) {
  int n = 1 << 22, last, *v;
  cudaMalloc(&v, n * sizeof(int));
  fill<<<n / 256, 256>>>(v);
  twice<<<n / 256, 256>>>(v);
  cudaMemcpy(&last, v + n - 1, sizeof last, cudaMemcpyDeviceToHost);
  printf("<b>%s</b> %d\\n", count > 1 ? words[1] : "last", last);
}`;

test("a pasted program prints what it prints on a GPU, and lists its calls", async () => {
  const lab = await pasted(read("vector-add-checked.cu"));
  await lab.sees(output(lab), "Exited with 0.");
  const { stdout } = JSON.parse(read("vector-add-checked.expected.json"));
  assert.equal(await output(lab).locator("pre").textContent(), stdout);
  assert.deepEqual(await strip(lab).getByRole("listitem").allTextContents(), [
    "2 copies to the GPU",
    "addVectors<<<4096,256>>>",
    "1 copy back",
  ]);
  await lab.sees(lab.page.locator(".verdict"), "No faults in all 4,096 blocks");
  await lab.close();
});

test("block 3,000 of a second launch opens in every view, and a link keeps it", async () => {
  const lab = await pasted(TWO_LAUNCHES);
  await lab.sees(output(lab), "<b>last</b> 8388606");
  await strip(lab).getByRole("button", { name: "twice" }).click();
  await lab.sees(lab.sentence, "Line 3.");
  await choose(lab, "Block x", 3000);
  await lab.sees(lab.sentence, "1536000");
  const shown = {
    Lanes: "768000",
    Memory: "1536000",
    Cost: "Sectors",
    Compiled: "v128",
    Flow: "load v",
  };
  for (const [view, text] of Object.entries(shown)) {
    await lab.tab(view);
    await lab.sees(lab.page.getByRole("tabpanel"), text);
  }

  const other = await browser.open(await lab.share());
  await other.sees(other.sentence, "1536000");
  assert.equal(await number(other, "Launch").inputValue(), "2");
  assert.equal(await number(other, "Block x").inputValue(), "3000");
  await other.close();
  await lab.close();
});

test("a program takes arguments, survives a reload, and can leave main() aside", async () => {
  const lab = await pasted(TWO_LAUNCHES);
  await lab.field("Command-line arguments").fill('"two words"');
  await lab.sees(output(lab), "<b>two words</b>");
  await lab.page.reload();
  await lab.sees(output(lab), "<b>two words</b>");
  await lab.press("Kernel alone");
  await lab.gives("v = ");
  await lab.press("Run main()");
  await lab.sees(output(lab), "<b>two words</b> 8388606");
  await lab.close();
});

test("a main() that is pasted round the open kernel runs", async () => {
  const kernel = "__global__ void k(int *v) { v[0] = 7; }\n";
  const lab = await pasted(kernel);
  await lab.gives("v = 7");
  await lab.paste(`${kernel}int main() { puts("ran"); }`);
  await lab.sees(output(lab), "ran");
  await lab.close();
});

test("a program whose own check fails gets no all-clear", async () => {
  const lab = await pasted('int main() { puts("wrong sum"); return 1; }');
  await lab.sees(output(lab), "Exited with 1.");
  await lab.sees(lab.page.locator(".verdict.bad"), "The program reports a failure");
  await lab.close();
});

test("Show me opens the block in which a fault happens", async () => {
  const lab = await pasted(read("clamp-readings.cu"));
  await lab.sees(lab.findings, "which nothing has written");
  await lab.press("Show me");
  await lab.sees(lab.sentence, "Line 9.");
  assert.equal(await number(lab, "Block x").inputValue(), "8");
  await lab.close();
});

test("a missing header is named, and is found once it is opened with the program", async () => {
  const source =
    '#include "answer.h"\nint main() { printf("%d\\n", ANSWER); }\n__global__ void k() {}';
  const lab = await pasted(source);
  await lab.sees(lab.findings, "answer.h is not among");
  await lab.openFiles({ "main.cu": source, "answer.h": "#define ANSWER 42" });
  await lab.sees(output(lab), "42");
  await lab.close();
});

test("an edit takes over from a program that does not end", async () => {
  const lab = await pasted(TWO_LAUNCHES.replace("fill<<<", "while (rand() >= 0) {}\nfill<<<"));
  await lab.paste(TWO_LAUNCHES);
  await lab.sees(output(lab), "8388606");
  await lab.close();
});

test("a run that is partly checked gets no tick, and a block that is opened is checked", async () => {
  const lab = await pasted(TWO_LAUNCHES.replace("v[i] *= 2", "v[i == 4100000 ? -1 : i] *= 2"));
  await lab.sees(lab.page.locator(".verdict.partial"), /^No faults in the .* blocks checked/);
  await strip(lab).getByRole("button", { name: "twice" }).click();
  await lab.sees(lab.sentence, "Line 3.");
  await choose(lab, "Block x", 16015);
  await lab.sees(lab.page.locator(".verdict.bad"), "Out of bounds");
  await lab.sees(lab.findings, "v[-1]");
  await lab.close();
});

test("a second tab follows a pasted program, its Undo and its kernel alone", async () => {
  const saying = (name) => `__global__ void ${name}(int *v) {}\nint main() { puts("${name}"); }`;
  const first = await pasted(saying("one"));
  await first.sees(output(first), "one");
  await first.paste(saying("two"));
  await first.sees(output(first), "two");
  const second = await browser.open("#/playground", { beside: first });
  await second.paste(saying("three"));
  for (const lab of [first, second]) await lab.sees(output(lab), "three");
  await first.press("Undo");
  for (const lab of [first, second]) await lab.sees(output(lab), "two");
  await first.press("Kernel alone");
  for (const lab of [first, second]) await lab.sees(lab.page.locator(".verdict"), "was not run");
  await first.close();
});

test("a race's schedule can be given up, and two declarations are told apart", async () => {
  const lab = await pasted(`__global__ void k(int *v) {
    int t = threadIdx.x, next = (t + 1) % 64;
    v[t] = v[next] + t;
  }
  int main() { int *v; cudaMalloc(&v, 256); cudaMemset(v, 0, 256); k<<<1, 64>>>(v); }`);
  await lab.findings.locator(".outcome[aria-pressed=false]").first().click();
  const schedule = lab.page.getByRole("combobox", { name: "Schedule" });
  await schedule.selectOption({ label: "automatic" });
  await schedule.waitFor({ state: "detached" });
  await lab.sees(lab.findings.locator(".outcome[aria-pressed=true]"), /lock-step/);
  await lab.press("Start");
  await lab.press("Step");
  await lab.sees(lab.sentence, "t = 0, next = 1");
  await lab.close();
});
