// The engine's worker: starts the wasm that lies beside this file.

declare function importScripts(address: string): void;
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

Object.assign(globalThis, { lanelabEngine: location.href });
importScripts("worker.js");
// Anything but a reply tells the page that the worker has failed.
wasm_bindgen({ module_or_path: "worker_bg.wasm" }).catch(() => postMessage(null));

export {};
