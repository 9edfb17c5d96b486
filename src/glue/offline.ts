// The service worker. Each build has a folder and a cache of its own, so old and new files never
// mix.

/** scripts/finish-site.js puts these in front. */
declare const BUILD: string;
declare const FILES: string[];

type Lasting = Event & { waitUntil(work: Promise<unknown>): void };
type Fetching = Event & { request: Request; respondWith(response: Promise<Response>): void };
const scope = globalThis as unknown as { registration: { scope: string }; skipWaiting(): void };
const prefix = `lanelab ${scope.registration.scope} `;

addEventListener("install", (event) => {
  const requests = FILES.map(
    (file) => new Request(file, { cache: file.startsWith(BUILD) ? "default" : "reload" }),
  );
  const keep = async (): Promise<void> => {
    const cache = await caches.open(prefix + BUILD);
    await cache.addAll(requests);
    // A host that is halfway through an update may still serve another build's page.
    if (!(await (await cache.match("./"))?.text())?.includes(BUILD))
      throw new Error("The site is being updated.");
  };
  (event as Lasting).waitUntil(keep());
});

addEventListener("message", () => scope.skipWaiting());

// The build before stays, for tabs that are still open on it.
addEventListener("activate", (event) => {
  const older = async (): Promise<string[]> =>
    (await caches.keys())
      .filter((name) => name.startsWith(prefix) && name !== prefix + BUILD)
      .slice(0, -1);
  (event as Lasting).waitUntil(
    older().then((names) => Promise.all(names.map((name) => caches.delete(name)))),
  );
});

addEventListener("fetch", (event) => {
  const { request } = event as Fetching;
  const address = request.url.split(/[?#]/)[0]?.replace(/\/index\.html$/, "/") ?? "";
  const kept = async (): Promise<Response> =>
    (await caches.match(address, { cacheName: prefix + BUILD })) ??
    (await caches.match(address)) ??
    fetch(request);
  (event as Fetching).respondWith(kept());
});

export {};
