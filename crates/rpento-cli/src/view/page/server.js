// Calls to the binary. Integers travel as strings.

/**
 * @typedef {object} State
 * @property {string} generation
 * @property {string} population
 * @property {string[] | null} bounds x, y, width and height
 * @property {string[] | null} columns The first and how many, if they are bounded
 * @property {string[] | null} rows
 * @property {string} rule
 * @property {number} states
 * @property {boolean} isHexagonal
 * @property {boolean} hasOwnRuleFile Whether the rule is from a file that other people may not have
 * @property {string | null} name
 * @property {string[]} comments
 * @property {string} firstGeneration
 * @property {boolean} canUndo
 * @property {string | null} reached How far the computation in progress has come
 */

/**
 * @param {string} path
 * @param {BodyInit} [body]
 */
export async function call(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("rpento does not answer. Is it still running?");
  });
  if (response.status === 413) throw new Error("That is too large for the page. Give it to rpento view as a file.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/** @returns {Promise<State>} */
export const fetchState = async () => (await call("state")).json();

/** @type {Promise<unknown>} */
let last = Promise.resolve();

/**
 * Makes a call that may change the pattern, once all earlier ones are done.
 * @param {"act" | "load"} path
 * @param {BodyInit} body
 * @returns {Promise<{state: State, answer: any}>}
 */
export function inTurn(path, body) {
  const result = last.then(async () => (await call(path, body)).json());
  last = result.catch(() => {});
  return result;
}
