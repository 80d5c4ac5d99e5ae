// Carries the page's calls to the engine, which runs in a worker so that the page never waits for it.

import { fetchEngine, findWorker } from "./assets.js";
import { onceItWorks } from "./once.js";

export const IS_STATIC = true;

const LONGEST_FILE = 64 * 2 ** 20;

/** @typedef {{module: WebAssembly.Module, script: string}} Code */

/** @type {() => Promise<Code>} */
const fetchCode = onceItWorks(async () => ({
  module: await WebAssembly.compile(await fetchEngine()),
  script: await findWorker(),
}));

class Engine {
  hasEnded = false;
  #worker;
  #lastId = 0;
  /** @type {Map<number, {resolve: (bytes: Uint8Array<ArrayBuffer>) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();

  /**
   * @param {Code} code
   * @param {string} whenFull What to say if it runs out of memory
   */
  constructor({ module, script }, whenFull) {
    this.#worker = new Worker(script, { type: "module" });
    this.#worker.postMessage({ module });
    this.#worker.onerror = () => this.end("The engine could not be fetched or started.");
    this.#worker.onmessage = ({ data: { id, bytes, error, isFatal } }) => {
      if (isFatal) return this.end(whenFull);
      if (bytes) this.#waiting.get(id)?.resolve(bytes);
      else this.#waiting.get(id)?.reject(new Error(error));
      this.#waiting.delete(id);
    };
  }

  /**
   * @param {object} request
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  send(request) {
    return new Promise((resolve, reject) => {
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#worker.postMessage({ id: this.#lastId, ...request });
    });
  }

  /** @param {string} reason What each call that is still waiting fails with */
  end(reason) {
    this.hasEnded = true;
    this.#worker.terminate();
    this.#waiting.forEach(({ reject }) => reject(new Error(reason)));
  }
}

/** All the sessions of a page share one worker. @type {Engine | undefined} */
let shared;
let lastSession = 0;

/** @returns {import("./protocol.js").Connection} */
export function connect() {
  const session = ++lastSession;
  /** The engine that holds this session, unless it is known to be lost. @type {Engine | undefined} */
  let home;

  /** @type {import("./protocol.js").Connection["call"]} */
  async function call(name, body = "") {
    if ((body instanceof Blob ? body.size : body.length) > LONGEST_FILE) {
      throw new Error("That is too large for the page. Give it to rpento view as a file.");
    }
    const code = await fetchCode();
    if (!shared || shared.hasEnded)
      shared = new Engine(code, "That is too large for a browser tab. The engine has started again, empty.");
    const [engine, wasLost] = [shared, home?.hasEnded];
    home = engine;
    if (wasLost && !name.startsWith("load"))
      throw new Error("Another pattern on this page used up the memory. Press Reset.");
    return engine.send({ session, name, body }).finally(() => engine.hasEnded && (home = undefined));
  }

  return {
    call,
    // An analysis cannot pause to hear a cancellation, so it gets a worker that can be ended.
    async ask(topic, stop) {
      const [pattern, code] = [await call("pattern"), await fetchCode()];
      stop.throwIfAborted();
      const engine = new Engine(code, "That is too large to analyse in a browser tab.");
      stop.onabort = () => engine.end("cancelled");
      return engine.send({ name: "ask", topic, body: pattern }).finally(() => engine.end("done"));
    },
  };
}
