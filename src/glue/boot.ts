// Loads the page: checks the browser, shows the download's progress, and keeps the site for use
// offline.

const script = document.currentScript as HTMLScriptElement;
const base = new URL(".", script.src);
const sizes: Record<string, number> = JSON.parse(script.dataset.sizes ?? "{}");
const loading = document.getElementById("loading") as HTMLElement;
/** A module with one SIMD128 instruction. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15,
  11,
];

function lacking(): string | undefined {
  if (typeof WebAssembly === "undefined") return "WebAssembly";
  if (!WebAssembly.validate(Uint8Array.from(SIMD_PROBE))) return "WebAssembly SIMD";
  if (typeof Worker === "undefined") return "web workers";
  if (!CSS.supports("color", "light-dark(red, red)")) return "the CSS of 2024";
  return undefined;
}

async function download(name: string): Promise<ArrayBuffer> {
  const bar = Object.assign(loading.querySelector("progress") as HTMLProgressElement, {
    value: 0,
    max: sizes[name],
  });
  const response = await fetch(new URL(name, base));
  if (!response.ok || !response.body) throw new Error(`${name} could not be fetched`);
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(piece, output): void {
      bar.value += piece.length;
      output.enqueue(piece);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

function fail(error: Error): void {
  loading.textContent = `Lanelab cannot start: ${error.message}.`;
}

/** Empty where the engine is already kept, and so will not be waited for. */
async function fetchPreview(name: string): Promise<string> {
  return navigator.serviceWorker?.controller
    ? ""
    : (await fetch(new URL(`previews/${name}`, base))).text();
}

/** Fetched here to show the progress; the worker then finds it in the browser's cache. */
function downloadEngine(): Promise<void> {
  return download("worker_bg.wasm").then((): void => {
    loading.remove();
    // Without a service worker the page still works, online.
    keepOffline().catch(() => {});
  }, fail);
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
  registration.onupdatefound = (): void =>
    registration.installing?.addEventListener("statechange", offer);
}

async function start(): Promise<void> {
  const missing = lacking();
  if (missing)
    throw new Error(
      `this browser lacks ${missing}. A current Chrome, Edge, Firefox or Safari has it`,
    );
  const [page, bytes] = await Promise.all([
    import(new URL("page.js", base).href),
    download("page_bg.wasm"),
  ]);
  Object.assign(globalThis, {
    lanelabEngine: new URL("engine.js", base).href,
    lanelabLoader: { fetchPreview, downloadEngine },
  });
  await page.default({ module_or_path: bytes });
  loading.className = "engine";
  loading.querySelector("span")?.replaceChildren("Loading the engine, to step and edit…");
}

start().catch(fail);

export {};
