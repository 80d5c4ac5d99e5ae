// The engine for programs. It runs on the caller's thread. The package's `index.d.ts` says what each part does.

import * as engine from "./engine.js";

const address = new URL("engine_bg.wasm", import.meta.url);

// Node cannot fetch a file. Its module is asked for in a way that a browser's bundler leaves alone.
const bytes =
  address.protocol === "file:" && "process" in globalThis
    ? globalThis.process.getBuiltinModule("node:fs").readFileSync(address)
    : await (await fetch(address)).arrayBuffer();
await engine.default({ module_or_path: bytes });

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
 * @param {unknown} state
 * @param {string} place
 */
function checked(state, place) {
  if (typeof state === "number" && Number.isInteger(state) && state >= 0 && state < 256) return state;
  const found = typeof state === "number" ? state : `of the type ${typeof state}`;
  throw new RangeError(`${place}: a cell is a number, such as 0 or 1, and this is ${found}`);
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
 * A byte for each cell, row by row.
 * @param {ArrayLike<number>[]} board
 */
function flatten(board) {
  if (!Array.isArray(board)) throw new TypeError("a board is an array of rows");
  const width = board[0]?.length ?? 0;
  const cells = new Uint8Array(width * board.length);
  for (const [y, row] of board.entries()) {
    if (typeof row !== "object" || typeof row?.length !== "number") throw new TypeError(`board[${y}] is not a row`);
    if (row.length !== width) throw new RangeError(`board[${y}] has ${row.length} cells, and board[0] has ${width}`);
    for (let x = 0; x < width; x++) {
      const state = row[x];
      cells[y * width + x] = state === 0 || state === 1 ? state : checked(state, `board[${y}][${x}]`);
    }
  }
  return { cells, width };
}

/**
 * @param {{[column: number]: number, length: number}[]} board
 * @param {{generations?: number | bigint, rule?: string, edges?: "dead" | "wrap"}} options
 */
export function step(board, options = {}) {
  const {
    generations = 1,
    rule = "B3/S23",
    edges = "dead",
  } = checkedOptions(options, ["generations", "rule", "edges"]);
  const { cells, width } = flatten(board);
  if (edges !== "dead" && edges !== "wrap") throw new RangeError(`edges are "dead" or "wrap", not ${edges}`);
  if (width > 0 && new Set(board).size < board.length) {
    throw new RangeError("one array is used for several rows, so the board cannot change in place");
  }
  if (width > 0 && board.some((row) => Array.isArray(row) && Object.isFrozen(row))) {
    throw new TypeError("a row is frozen, so the board cannot change in place");
  }
  engine.step(cells, width, board.length, digitsOf(generations, "generations"), String(rule), edges === "wrap");
  if (board.some((row) => row instanceof Int8Array) && cells.some((state) => state > 127)) {
    throw new RangeError("an Int8Array cannot hold the states from 128 up; use a Uint8Array");
  }
  for (const [y, row] of board.entries()) {
    for (let x = 0; x < width; x++) row[x] = cells[y * width + x];
  }
}

export class Universe {
  #inner;

  /**
   * @param {string | Uint8Array | ArrayLike<number>[]} source
   * @param {{rule?: string, alive?: string, member?: string, coordinates?: boolean, clip?: boolean, force?: boolean}} options
   */
  constructor(source, options = {}) {
    const names = ["rule", "alive", "member", "coordinates", "clip", "force"];
    const { rule, alive, member, coordinates = false, clip = false, force = false } = checkedOptions(options, names);
    if (typeof source !== "string" && !(source instanceof Uint8Array)) {
      flatten(source);
      source = JSON.stringify(source.map((row) => Array.from(row)));
    }
    const file = typeof source === "string" ? new TextEncoder().encode(source) : source;
    const texts = [rule, alive, member].map((text) => (text === undefined ? text : String(text)));
    this.#inner = new engine.Universe(file, texts[0], texts[1], texts[2], coordinates, clip, force);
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
   */
  set(x, y, state = 1) {
    this.#inner.set(digitsOf(x, "x"), digitsOf(y, "y"), checked(state, "state"));
  }

  /** @param {{force?: boolean}} options */
  toString(format = "rle", options = {}) {
    return this.#inner.text(String(format), checkedOptions(options, ["force"]).force ?? false);
  }

  free() {
    this.#inner.free();
  }
}
