// The npm package's `step` and `read` in Node, beside plain loops. It needs `scripts/build-web`: node bench/arrays.js

import assert from "node:assert/strict";

const { Universe, step } = await import(new URL("../target/www/package/index.js", import.meta.url).href);

/**
 * The best microseconds of each call. They take turns, so that a busy moment of the machine slows them all.
 * @param {number} cells
 * @param {(() => unknown)[]} calls
 */
function race(cells, ...calls) {
  const [best, count] = [calls.map(() => Infinity), Math.ceil(5e5 / cells)];
  for (let round = 0; round < 25; round++) {
    for (const [index, call] of calls.entries()) {
      const start = performance.now();
      for (let done = 0; done < count; done++) call();
      best[index] = Math.min(best[index], (1000 * (performance.now() - start)) / count);
    }
  }
  return best;
}

/**
 * One step in place, with no branch on a cell. The sums of three rows are kept while their cells are overwritten.
 * @param {Uint8Array} cells
 * @param {number} width
 */
function flatLoop(cells, width) {
  const [above, columns] = [new Uint8Array(width), new Uint8Array(width + 2)];
  for (let start = 0; start < cells.length; start += width) {
    const hasBelow = start + width < cells.length;
    for (let x = 0; x < width; x++) {
      columns[x + 1] = above[x] + cells[start + x] + (hasBelow ? cells[start + width + x] : 0);
    }
    for (let x = 0; x < width; x++) {
      const cell = (above[x] = cells[start + x]);
      cells[start + x] = +(((columns[x] + columns[x + 1] + columns[x + 2] - cell) | cell) === 3);
    }
  }
}

/**
 * The same for rows.
 * @param {number[][]} rows
 */
function nestedLoop(rows) {
  const width = rows[0].length;
  const [above, columns, dead] = [new Uint8Array(width), new Uint8Array(width + 2), Array(width).fill(0)];
  for (let y = 0; y < rows.length; y++) {
    const [row, below] = [rows[y], rows[y + 1] ?? dead];
    for (let x = 0; x < width; x++) columns[x + 1] = above[x] + row[x] + below[x];
    for (let x = 0; x < width; x++) {
      const cell = (above[x] = row[x]);
      row[x] = +(((columns[x] + columns[x + 1] + columns[x + 2] - cell) | cell) === 3);
    }
  }
}

/** @param {number[]} times */
const ratio = ([ours, theirs]) => `${(theirs / ours).toFixed(1)}× (${Number(ours.toPrecision(3))} µs)`;

console.log("| One step | A flat `Uint8Array` | Nested arrays | `read` |\n|---|---|---|---|");
for (const width of [16, 64, 512]) {
  const universe = new Universe(`soup:${width}x${width}`);
  const [flat, flatCopy] = [0, 1].map(() => universe.read(0, 0, width, width));
  const [rows, rowsCopy] = [0, 1].map(() =>
    Array.from({ length: width }, (_, y) => [...flat.subarray(y * width, (y + 1) * width)]),
  );
  const figures = [
    race(
      width ** 2,
      () => step(flat, { width }),
      () => flatLoop(flatCopy, width),
    ),
    race(
      width ** 2,
      () => step(rows),
      () => nestedLoop(rowsCopy),
    ),
  ].map(ratio);
  assert.deepEqual([flat, rows], [flatCopy, rowsCopy]);
  universe.advance(1000);
  const [reading] = race(width ** 2, () => universe.read(0, 0, width, width, flat));
  console.log(`| ${width}² | ${figures.join(" | ")} | ${Number(reading.toPrecision(3))} µs |`);
}
