// trunk's last step. Adds the lessons' previews and the editor's and fonts' licences, moves all but
// the pages into a folder named after its contents, and writes the service worker.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import vm from "node:vm";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const at = (/** @type {string[]} */ ...names) => path.join(site, ...names);

fs.mkdirSync(at("previews"));
vm.runInNewContext(
  `${fs.readFileSync(at("previews.js"))}; wasm_bindgen.initSync({ module: new Uint8Array(wasm) })`,
  {
    TextDecoder,
    TextEncoder,
    wasm: fs.readFileSync(at("previews_bg.wasm")),
    keepPreview: (/** @type {string} */ name, /** @type {string} */ json) =>
      fs.writeFileSync(at("previews", name), json),
  },
);
for (const name of ["previews.js", "previews_bg.wasm"]) fs.rmSync(at(name));

const bundled = Object.keys(JSON.parse(fs.readFileSync("package.json", "utf8")).dependencies);
const licences = bundled.map(
  (name) => `${name}\n\n${fs.readFileSync(`node_modules/${name}/LICENSE`)}`,
);
fs.writeFileSync(at("licences.txt"), licences.join("\n\n"));

const names = fs
  .readdirSync(site, { recursive: true, encoding: "utf8" })
  .filter((name) => fs.statSync(at(name)).isFile())
  .sort();
const hash = createHash("sha256");
for (const name of names) hash.update(fs.readFileSync(at(name)));
const build = `build-${hash.digest("hex").slice(0, 12)}`;
const sizes = names
  .filter((name) => name.endsWith(".wasm"))
  .map((name) => [name, fs.statSync(at(name)).size]);

const entries = fs.readdirSync(site).filter((name) => !name.endsWith(".html"));
fs.mkdirSync(at(build));
for (const name of entries) fs.renameSync(at(name), at(build, name));
const page = fs
  .readFileSync(at("index.html"), "utf8")
  .replace(/<link (rel="(module)?preload"|data-trunk)[^>]*>/g, "");
fs.writeFileSync(
  at("index.html"),
  page
    .replaceAll("{build}", build)
    .replace("{wasm-sizes}", JSON.stringify(Object.fromEntries(sizes))),
);

const kept = names.filter((name) => !name.endsWith(".html") && !name.startsWith("previews"));
const files = ["./", ...kept.map((name) => path.posix.join(build, ...name.split(path.sep)))];
const worker = fs.readFileSync("target/glue/offline.js", "utf8");
fs.writeFileSync(
  at("offline.js"),
  `const BUILD = "${build}", FILES = ${JSON.stringify(files)};\n${worker}`,
);
