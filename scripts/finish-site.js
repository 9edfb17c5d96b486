// trunk's last step. Moves all but the pages into a folder named after its contents, and writes the service worker.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const site = process.env.TRUNK_STAGING_DIR ?? "dist";
const at = (/** @type {string[]} */ ...names) => path.join(site, ...names);
const names = fs
  .readdirSync(site, { recursive: true, encoding: "utf8" })
  .filter((name) => fs.statSync(at(name)).isFile())
  .sort();
const hash = createHash("sha256");
for (const name of names) hash.update(fs.readFileSync(at(name)));
const build = `build-${hash.digest("hex").slice(0, 12)}`;
const wasmBytes = names
  .filter((name) => name.endsWith(".wasm"))
  .reduce((sum, name) => sum + fs.statSync(at(name)).size, 0);

const moved = names.filter((name) => !name.endsWith(".html"));
const entries = fs.readdirSync(site).filter((name) => !name.endsWith(".html"));
fs.mkdirSync(at(build));
for (const name of entries) fs.renameSync(at(name), at(build, name));
const page = fs.readFileSync(at("index.html"), "utf8").replace(/<link rel="(module)?preload"[^>]*>/g, "");
fs.writeFileSync(at("index.html"), page.replaceAll("{build}", build).replace("{wasm-bytes}", String(wasmBytes)));

const files = ["./", ...moved.map((name) => path.posix.join(build, ...name.split(path.sep)))];
const worker = fs.readFileSync("target/glue/offline.js", "utf8");
fs.writeFileSync(at("offline.js"), `const BUILD = "${build}", FILES = ${JSON.stringify(files)};\n${worker}`);
