// Loads the page: checks the browser, shows the download's progress, and keeps the site for use offline.

const base = new URL(".", (document.currentScript as HTMLScriptElement).src);
const loading = document.getElementById("loading") as HTMLElement;
/** A module with one SIMD128 instruction. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];

function lacking(): string | undefined {
  if (typeof WebAssembly === "undefined") return "WebAssembly";
  if (!WebAssembly.validate(Uint8Array.from(SIMD_PROBE))) return "WebAssembly SIMD";
  if (typeof Worker === "undefined") return "web workers";
  if (!CSS.supports("color", "light-dark(red, red)")) return "the CSS of 2024";
  return undefined;
}

async function download(name: string): Promise<Response> {
  const [response, bar] = [await fetch(new URL(name, base)), loading.querySelector("progress")];
  if (!response.ok || !response.body) throw new Error(`${name} could not be fetched`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output): void {
      if (bar) bar.value += piece.length;
      output.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter), { headers: { "content-type": "application/wasm" } });
}

/** A new version waits until it is asked for, or until every tab has closed. */
async function keepOffline(): Promise<void> {
  const registration = await navigator.serviceWorker.register("offline.js");
  const offer = (): void => {
    if (!registration.waiting || !navigator.serviceWorker.controller) return;
    const button = Object.assign(document.createElement("button"), {
      className: "update",
      textContent: "A new version is ready: reload",
    });
    button.onclick = (): void => {
      navigator.serviceWorker.oncontrollerchange = (): void => location.reload();
      if (registration.waiting) registration.waiting.postMessage("take over");
      else location.reload();
    };
    document.body.append(button);
  };
  offer();
  registration.onupdatefound = (): void => registration.installing?.addEventListener("statechange", offer);
}

async function start(): Promise<void> {
  const missing = lacking();
  if (missing) throw new Error(`this browser lacks ${missing}. A current Chrome, Edge, Firefox or Safari has it`);
  // The engine's bytes are fetched now to show their progress; the worker then finds them in the browser's cache.
  const [page, bytes] = await Promise.all([
    import(new URL("page.js", base).href),
    download("page_bg.wasm").then((response) => response.arrayBuffer()),
    download("worker_bg.wasm").then((response) => response.arrayBuffer()),
  ]);
  Object.assign(globalThis, { lanelabEngine: new URL("engine.js", base).href });
  await page.default({ module_or_path: bytes });
  // Without a service worker the page still works, online.
  keepOffline().catch(() => {});
}

start().catch((error: Error) => {
  loading.textContent = `Lanelab cannot start: ${error.message}.`;
});

export {};
