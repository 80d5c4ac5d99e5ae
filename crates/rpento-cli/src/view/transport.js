// Carries the page's calls to `rpento view`, over HTTP.

import { onceItWorks } from "./once.js";

export const IS_STATIC = false;

/**
 * @param {string} path
 * @param {string | Blob} [body]
 */
async function post(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("rpento does not answer. Is it still running?");
  });
  if (response.status === 413) throw new Error("That is too large for the page. Give it to rpento view as a file.");
  if (!response.ok) throw new Error(await response.text());
  return new Uint8Array(await response.arrayBuffer());
}

/** The tab's id is kept for a reload, which then carries on with this tab's pattern. */
async function openTab() {
  const tab = new TextDecoder().decode(await post(`open?${history.state?.tab ?? 0}`));
  const remember = () => history.replaceState({ ...history.state, tab }, "");
  remember();
  addEventListener("hashchange", remember);
  addEventListener("pagehide", () => navigator.sendBeacon(`close?${tab}`));
  return tab;
}

/** @returns {import("./protocol.js").Connection} */
export function connect() {
  const tab = onceItWorks(openTab);
  /** @type {import("./protocol.js").Connection["call"]} */
  const call = async (name, body) => post(`${name}?${await tab()}`, body);
  return {
    call,
    async ask(topic, stop) {
      let timer = 0;
      // A cancellation could overtake the question, so it is repeated until the question ends.
      stop.onabort = () => (timer = window.setInterval(() => call("cancel"), 50));
      return call("ask", topic).finally(() => {
        stop.onabort = null;
        clearInterval(timer);
      });
    },
  };
}
