// The engine for programs. It runs on the caller's thread. The package's `index.d.ts` says what each part does.

import { fetchEngine } from "./assets.js";
import { checkWritable, checked, flatten, typeOf, viewOf, writeBack } from "./boards.js";
import * as engine from "./engine.js";

await engine.default({ module_or_path: await fetchEngine() });

export const instructionSet = engine.instruction_set();

/**
 * @param {number | bigint} value
 * @param {string} name
 */
function digitsOf(value, name) {
  if (typeof value === "bigint" || Number.isSafeInteger(value)) return String(value);
  throw new RangeError(`${name} must be a whole number, and a BigInt from 2^53 up; it is ${value}`);
}

/**
 * An option that was passed over in silence would give the wrong cells.
 * @template {object} Options
 * @param {Options} options
 * @param {string[]} names
 */
function checkedOptions(options, names) {
  if (typeof options !== "object" || !options) throw new TypeError(`options go in an object, as in { ${names[0]} }`);
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown) throw new TypeError(`there is no option "${unknown}"; use ${names.join(", ")}`);
  return options;
}

/**
 * @param {import("./boards.js").Row[] | Uint8Array} board
 * @param {{width?: number, generations?: number | bigint, rule?: string, edges?: "dead" | "wrap"}} options
 */
export function step(board, options = {}) {
  const names = ["generations", "rule", "edges", "width"];
  const { generations = 1, rule = "B3/S23", edges = "dead", width } = checkedOptions(options, names);
  if (edges !== "dead" && edges !== "wrap") throw new RangeError(`edges are "dead" or "wrap", not ${edges}`);
  const rows = typeOf(board) ? undefined : /** @type {import("./boards.js").Row[]} */ (board);
  const values = rows ? flatten(rows) : viewOf(/** @type {Uint8Array} */ (board), width);
  if (rows && width !== undefined && width !== values.width) {
    throw new RangeError(`the width is given as ${width}, and the rows have ${values.width} cells`);
  }
  if (rows && values.width > 0) checkWritable(rows);
  const count = digitsOf(generations, "generations");
  const { bytes, kind, size, narrowest } = values;
  engine.step(bytes, kind, size, narrowest, values.width, count, String(rule), edges === "wrap");
  if (rows) writeBack(rows, values);
}

export class Universe {
  #inner;

  /**
   * @param {string | Uint8Array | import("./boards.js").Row[]} source
   * @param {{rule?: string, edges?: string, alive?: string, member?: string, coordinates?: boolean, clip?: boolean, force?: boolean}} options
   */
  constructor(source, options = {}) {
    const names = ["rule", "edges", "alive", "member", "coordinates", "clip", "force"];
    const { rule, edges, alive, member, ...flags } = checkedOptions(options, names);
    const { coordinates = false, clip = false, force = false } = flags;
    if (edges !== undefined && !["dead", "wrap", "none"].includes(edges)) {
      throw new RangeError(`edges are "dead", "wrap" or "none", not ${edges}`);
    } else if (edges !== undefined && String(rule).includes(":")) {
      throw new RangeError("edges and a grid after the rule's colon both choose the grid; give one of them");
    }
    if (typeof source !== "string" && !(source instanceof Uint8Array)) {
      flatten(source);
      source = JSON.stringify(source.map((row) => Array.from(row, Number)));
    }
    const file = typeof source === "string" ? new TextEncoder().encode(source) : source;
    const texts = [rule, alive, member].map((text) => (text === undefined ? text : String(text)));
    this.#inner = new engine.Universe(file, texts[0], texts[1], texts[2], coordinates, clip, force);
    if (edges !== undefined) this.#inner.set_edges(edges);
  }

  /** @param {number | bigint} generations */
  advance(generations = 1) {
    this.#inner.advance(digitsOf(generations, "generations"));
  }

  get generation() {
    return BigInt(this.#inner.generation());
  }

  get population() {
    return BigInt(this.#inner.population());
  }

  get rule() {
    return this.#inner.rule();
  }

  get boundingBox() {
    const sides = this.#inner.bounding_box()?.map(BigInt);
    return sides ? { x: sides[0], y: sides[1], width: sides[2], height: sides[3] } : null;
  }

  /**
   * @param {number | bigint} x
   * @param {number | bigint} y
   */
  get(x, y) {
    return this.#inner.get(digitsOf(x, "x"), digitsOf(y, "y"));
  }

  /**
   * @param {number | bigint} x
   * @param {number | bigint} y
   * @param {number | bigint} width
   * @param {number | bigint} height
   * @param {Uint8Array} [out]
   */
  read(x, y, width, height, out) {
    const sides = [digitsOf(width, "width"), digitsOf(height, "height")];
    if (width < 0 || height < 0) throw new RangeError(`a rectangle cannot be ${width} by ${height}`);
    const count = Number(width) * Number(height);
    if (out !== undefined && !(typeOf(out)?.startsWith("Uint8") && out.length === count)) {
      throw new RangeError(`out must be a Uint8Array of ${count} cells`);
    }
    const states = this.#inner.read(digitsOf(x, "x"), digitsOf(y, "y"), sides[0], sides[1]);
    out?.set(states);
    return out ?? states;
  }

  /**
   * @param {number | bigint} x
   * @param {number | bigint} y
   */
  set(x, y, state = 1) {
    this.#inner.set(
      digitsOf(x, "x"),
      digitsOf(y, "y"),
      checked(state, () => "state"),
    );
  }

  /** @param {{force?: boolean}} options */
  toString(format = "rle", options = {}) {
    return this.#inner.text(String(format), checkedOptions(options, ["force"]).force ?? false);
  }

  free() {
    this.#inner.free();
  }
}
