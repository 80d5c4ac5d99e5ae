// Lays out what Identify and Lifespan found.

import { asSentence, make } from "./dom.js";

/** @param {string[][]} rows The first has the titles. */
function table([titles, ...rows]) {
  const line = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ texts) =>
    make("tr", {}, ...texts.map((text) => make(tag, {}, text)));
  return make("table", {}, line("th", titles), ...rows.map((row) => line("td", row)));
}

/**
 * @param {import("./protocol.js").Report} report
 * @param {string} generation At which the pattern was loaded or last changed
 */
export function layOut({ facts, remark, tables }, generation) {
  return [
    make("p", {}, `Of the run from generation ${generation}`),
    make("dl", {}, ...facts.flatMap(([label, value]) => [make("dt", {}, label), make("dd", {}, value)])),
    ...(remark ? [make("p", {}, asSentence(remark))] : []),
    ...tables.map(table),
  ];
}
