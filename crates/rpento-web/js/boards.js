// A caller's board, as the bytes that the engine takes, and back.

/**
 * @typedef {{[column: number]: number | boolean, length: number}} Row
 * @typedef {{bytes: Uint8Array, kind: string, size: number, narrowest: string, width: number}} Values
 *   The `kind` is numpy's letter for the type of the values, and the `size` is in bytes. The `narrowest` is the letter
 *   for the type that holds the fewest states, of those that the values will be written back to.
 */

/**
 * The name of a typed array's class. Unlike `instanceof`, it also knows those from another frame.
 * @param {unknown} array
 */
export function typeOf(array) {
  const name = ArrayBuffer.isView(array) ? /** @type {Uint8Array} */ (array)[Symbol.toStringTag] : "DataView";
  return name === "DataView" ? undefined : /** @type {string} */ (name);
}

/**
 * @param {unknown} state
 * @param {() => string} place
 */
export function checked(state, place) {
  if (typeof state === "boolean") return Number(state);
  if (typeof state === "number" && (state & 255) === state) return state;
  const found = typeof state === "number" ? state : `of the type ${typeof state}`;
  throw new RangeError(`${place()}: a cell is a number, such as 0 or 1, or a boolean, and this is ${found}`);
}

/**
 * The bytes of a flat typed array, which are not copied.
 * @param {ArrayBufferView & {length: number, BYTES_PER_ELEMENT: number}} cells
 * @param {unknown} width
 * @returns {Values}
 */
export function viewOf(cells, width) {
  if (typeof width !== "number" || !Number.isInteger(width) || width < 1 || cells.length % width !== 0) {
    throw new RangeError(`a flat array needs a width that divides its ${cells.length} cells, as in { width: 64 }`);
  }
  const type = typeOf(cells) ?? "";
  const kind = type.startsWith("Float") ? "f" : type.includes("Uint") ? "u" : "i";
  const bytes = new Uint8Array(cells.buffer, cells.byteOffset, cells.byteLength);
  return { bytes, kind, size: cells.BYTES_PER_ELEMENT, narrowest: kind, width: Math.min(width, cells.length) };
}

/**
 * A byte for each cell of some rows.
 * @param {Row[]} board
 * @returns {Values}
 */
export function flatten(board) {
  if (!Array.isArray(board)) throw new TypeError("a board is an array of rows, or a typed array with a width");
  const width = board[0]?.length ?? 0;
  const bytes = new Uint8Array(width * board.length);
  let narrowest = "u";
  for (let y = 0; y < board.length; y++) {
    const row = board[y];
    if (typeof row !== "object" || typeof row?.length !== "number") {
      throw new TypeError(`board[${y}] is not a row; a flat board is a typed array, such as a Uint8Array`);
    }
    if (row.length !== width) throw new RangeError(`board[${y}] has ${row.length} cells, and board[0] has ${width}`);
    if (row instanceof Uint8Array) bytes.set(row, y * width);
    else if (!readNumbers(row, bytes, y * width, width) && readAnything(row, bytes, y, width)) narrowest = "b";
    else if (narrowest === "u" && typeOf(row) === "Int8Array") narrowest = "i";
  }
  return { bytes, kind: "u", size: 1, narrowest, width };
}

/**
 * Copies a row to the `bytes` from `start` on, and says whether it was all numbers that are states.
 * @param {Row} row
 * @param {Uint8Array} bytes
 * @param {number} start
 * @param {number} width
 */
function readNumbers(row, bytes, start, width) {
  for (let x = 0; x < width; x++) {
    const state = row[x];
    // No test here tells 0 from 1. The processor could not guess it, and a wrong guess costs as much as ten cells.
    if (typeof state !== "number" || (state & 255) !== state) return false;
    bytes[start + x] = state;
  }
  return true;
}

/**
 * The same for any row, which has the number `y`. It throws at what is no cell, and says whether there was a boolean.
 * @param {Row} row
 * @param {Uint8Array} bytes
 * @param {number} y
 * @param {number} width
 */
function readAnything(row, bytes, y, width) {
  let hasBoolean = false;
  for (let x = 0; x < width; x++) {
    const state = row[x];
    hasBoolean ||= typeof state === "boolean";
    bytes[y * width + x] = typeof state === "boolean" ? +state : checked(state, () => `board[${y}][${x}]`);
  }
  return hasBoolean;
}

/**
 * Throws unless each cell of the rows can be given a value of its own.
 * @param {Row[]} board
 */
export function checkWritable(board) {
  if (new Set(board).size < board.length) {
    throw new RangeError("one array is used for several rows, so the board cannot change in place");
  }
  if (board.some((row) => !ArrayBuffer.isView(row) && Object.isFrozen(row))) {
    throw new TypeError("a row is frozen, so the board cannot change in place");
  }
  // Taken in order of their starts, each row of a buffer has to start after the one before has ended.
  const views = /** @type {ArrayBufferView[]} */ (/** @type {unknown[]} */ (board).filter(ArrayBuffer.isView));
  const ends = new Map();
  for (const { buffer, byteOffset, byteLength } of views.sort((a, b) => a.byteOffset - b.byteOffset)) {
    if (byteOffset < (ends.get(buffer) ?? 0)) {
      throw new RangeError("two rows share memory, so the board cannot change in place");
    }
    ends.set(buffer, byteOffset + byteLength);
  }
}

/**
 * The reverse of `flatten`. A cell that was a boolean stays one.
 * @param {Row[]} board
 * @param {Values} values
 */
export function writeBack(board, { bytes, narrowest, width }) {
  for (let y = 0; y < board.length; y++) {
    const row = board[y];
    if (row instanceof Uint8Array) row.set(bytes.subarray(y * width, (y + 1) * width));
    else (narrowest === "b" ? writeAnything : writeNumbers)(row, bytes, y * width, width);
  }
}

/**
 * @param {Row} row
 * @param {Uint8Array} bytes
 * @param {number} start
 * @param {number} width
 */
function writeNumbers(row, bytes, start, width) {
  for (let x = 0; x < width; x++) row[x] = bytes[start + x];
}

/** @type {typeof writeNumbers} */
function writeAnything(row, bytes, start, width) {
  for (let x = 0; x < width; x++) row[x] = typeof row[x] === "boolean" ? bytes[start + x] === 1 : bytes[start + x];
}
