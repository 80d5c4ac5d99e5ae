// The `sign` algorithm, a cell at a time. The marks come from the library's own implementation.

import { element, find, say } from "./dom.js";

/** @typedef {{rows: number[][], marks: number[][], wraps: boolean}} Lesson */

const CLASSES = new Map([
  [1, "alive"],
  [2, "dies"],
  [-1, "born"],
]);

/** @param {Lesson} lesson */
export function teach({ rows, marks, wraps }) {
  const [width, height] = [rows[0].length, rows.length];
  const [before, marked, cells] = [rows.flat(), marks.flat(), width * height];
  const after = marked.map((mark) => Number(mark === 1 || mark === -1));
  /** The visits made: one to each cell in pass one, and then one to each in pass two. */
  let visits = 0;

  /** @param {number} cell */
  const valueOf = (cell) => (cell < visits - cells ? after : cell < visits ? marked : before)[cell];

  /** @param {number} cell */
  function neighboursOf(cell) {
    const around = [0, 1, 2, 3, 5, 6, 7, 8].map((at) => [
      (cell % width) + (at % 3) - 1,
      Math.floor(cell / width) + Math.floor(at / 3) - 1,
    ]);
    const onBoard = around.filter(([x, y]) => wraps || (x >= 0 && x < width && y >= 0 && y < height));
    return onBoard.map(([x, y]) => ((y + height) % height) * width + ((x + width) % width));
  }

  /** @param {number} cell */
  function explain(cell) {
    const place = `row ${Math.floor(cell / width)}, column ${cell % width}`;
    if (visits === 0) {
      return "Every cell must change at once, yet we visit them one by one and have no second board. So pass one leaves marks that still show the old state: a cell was alive if it is above 0.";
    }
    if (visits > cells) {
      const change =
        marked[cell] === after[cell] ? "has no mark, and stays" : `has the mark ${marked[cell]}, which becomes`;
      return `Pass two, ${place}: the cell ${change} ${after[cell]}.${visits === 2 * cells ? " That is the next generation, with no copy made." : ""}`;
    }
    const count = neighboursOf(cell).filter((neighbour) => valueOf(neighbour) > 0).length;
    const fate = [
      "is dead and is born, so it is marked -1",
      "is dead and stays dead",
      "is alive and lives on",
      "is alive and dies, so it is marked 2",
    ];
    return `Pass one, ${place}: ${count} of its neighbours ${count === 1 ? "is" : "are"} above 0. The cell ${fate[marked[cell] + 1]}.`;
  }

  /** @param {number} wanted */
  function show(wanted) {
    visits = Math.max(0, Math.min(2 * cells, wanted));
    const current = (visits - 1) % cells;
    const seen = visits >= 1 && visits <= cells ? neighboursOf(current) : [];
    const table = find("matrix", HTMLTableElement);
    table.style.setProperty("--cells", String(Math.max(width, height)));
    table.replaceChildren();
    for (let cell = 0; cell < cells; cell++) {
      const box = (cell % width ? table.rows[table.rows.length - 1] : table.insertRow()).insertCell();
      box.textContent = String(valueOf(cell));
      box.className = `${CLASSES.get(valueOf(cell)) ?? ""} ${cell === current ? "current" : seen.includes(cell) ? "seen" : ""}`;
    }
    say("explanation", explain(current));
  }

  element("lesson-back").onclick = () => show(visits - 1);
  element("lesson-next").onclick = () => show(visits + 1);
  element("lesson-skip").onclick = () => show(visits < cells ? cells : 2 * cells);
  show(0);
  find("classroom", HTMLDialogElement).showModal();
}
