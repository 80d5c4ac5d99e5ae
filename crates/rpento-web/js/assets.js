// Where the site finds its engine and its worker: in the files beside this one. The npm package has its own way.

/** The bytes of the WebAssembly. They are not compiled as they come, since that needs a host that knows their type. */
export async function fetchEngine() {
  const address = new URL("engine_bg.wasm", import.meta.url);
  // Node cannot fetch a file.
  if (address.protocol === "file:") return globalThis.process.getBuiltinModule("node:fs").readFileSync(address);
  const response = await fetch(address).catch(() => undefined);
  const bytes = response?.ok && (await response.arrayBuffer().catch(() => undefined));
  if (!bytes) throw new Error(`The engine could not be fetched from ${address}`);
  return bytes;
}

/** A worker's script must come from the page's own site. A script made on the spot does, and may import any other. */
export async function findWorker() {
  const { href, origin } = new URL("worker.js", import.meta.url);
  if (origin === location.origin) return href;
  return URL.createObjectURL(new Blob([`import ${JSON.stringify(href)};`], { type: "text/javascript" }));
}
