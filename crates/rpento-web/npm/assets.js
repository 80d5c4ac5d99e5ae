// Where the npm package finds its engine and its worker. Bundlers agree on how to carry a module, and on nothing else.
// So both are in one, which `scripts/build-web` writes. It is imported only when it is first needed.

const embedded = () =>
  import("./embedded.js").catch(() => {
    throw new Error("The engine could not be fetched");
  });

/** @param {string} text Gzip, in base64 */
function unpack(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length).map((_, at) => characters.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

export const fetchEngine = async () => unpack((await embedded()).ENGINE);

export async function findWorker() {
  return URL.createObjectURL(new Blob([await unpack((await embedded()).WORKER)], { type: "text/javascript" }));
}
