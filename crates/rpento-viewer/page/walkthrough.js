// The four reference algorithms, a cell at a time. Every value that a pass leaves comes from the library's own code.

/** @import { Lesson } from "./protocol.js" */

/**
 * @typedef {object} Table
 * @property {string} caption
 * @property {number} width
 * @property {{text: string, kind: string}[]} cells
 * @property {number} [current] The cell in hand
 * @property {number[]} [seen] The cells that it reads or adds to
 */

/**
 * @typedef {object} Walkthrough
 * @property {string[][]} legend A value, its kind and its meaning
 * @property {number[]} passes The steps in each of the two
 * @property {(steps: number) => {tables: Table[], text: string}} after What is to be seen after so many steps
 */

/** By whether a cell was alive, and whether it will be. */
const FATES = [
  ["is dead and stays dead", "is dead and is born"],
  ["is alive and dies", "is alive and lives on"],
];

/** @param {number} state */
const plain = (state) => ({ text: String(state), kind: state ? "alive" : "" });

/**
 * @param {number} cell
 * @param {number} width
 * @param {number} height
 * @param {boolean} wraps
 */
function neighboursOf(cell, width, height, wraps) {
  const around = [0, 1, 2, 3, 5, 6, 7, 8].map((at) => [
    (cell % width) + (at % 3) - 1,
    Math.floor(cell / width) + Math.floor(at / 3) - 1,
  ]);
  const onBoard = around.filter(([x, y]) => wraps || (x >= 0 && x < width && y >= 0 && y < height));
  return onBoard.map(([x, y]) => ((y + height) % height) * width + ((x + width) % width));
}

/** What the three algorithms on a matrix share. @param {Lesson} lesson */
function matrixOf({ rows, next, wraps }) {
  const [width, before, after] = [rows[0].length, rows.flat(), next.flat()];
  const around = (/** @type {number} */ cell) => neighboursOf(cell, width, rows.length, wraps);
  return {
    width,
    before,
    after,
    around,
    place: (/** @type {number} */ cell) => `row ${Math.floor(cell / width)}, column ${cell % width}`,
    /**
     * @param {number} cell
     * @param {string} test How a live neighbour is known
     */
    verdict(cell, test) {
      const count = around(cell).filter((neighbour) => before[neighbour]).length;
      return `${count} of its neighbours ${count === 1 ? "is" : "are"} ${test}. The cell ${FATES[before[cell]][after[cell]]}`;
    },
  };
}

/**
 * An algorithm that marks the board, and then settles the marks.
 * @param {Lesson} lesson
 * @param {{marks: number[][], legend: string[][], test: string, settles: string}} method
 * @returns {Walkthrough}
 */
function marking(lesson, { marks, legend, test, settles }) {
  const { width, before, after, around, place, verdict } = matrixOf(lesson);
  const [marked, count] = [marks.flat(), before.length];

  /** @param {number} steps */
  function explain(steps) {
    const cell = (steps - 1) % count;
    if (steps === 0) {
      return `Every cell must change at once, yet we visit them one by one and have no second board. So pass one leaves marks that still show the old state: a cell was alive if it is ${test}.`;
    }
    if (steps <= count) {
      const mark = marked[cell] === before[cell] ? "" : `, so it is marked ${marked[cell]}`;
      return `Pass one, ${place(cell)}: ${verdict(cell, test)}${mark}.`;
    }
    const change = marked[cell] === after[cell] ? "stays" : `is ${marked[cell]}, which ${settles}`;
    const end = steps === 2 * count ? " That is the next generation, with no copy made." : "";
    return `Pass two, ${place(cell)}: the cell ${change} ${after[cell]}.${end}`;
  }

  return {
    legend,
    passes: [count, count],
    after(steps) {
      const cells = before.map((state, cell) => {
        if (cell < steps - count) return plain(after[cell]);
        if (cell >= steps) return plain(state);
        return {
          text: String(marked[cell]),
          kind: [
            ["", "born"],
            ["dies", "alive"],
          ][state][after[cell]],
        };
      });
      const [current, isMarking] = [(steps - 1) % count, steps >= 1 && steps <= count];
      return {
        tables: [{ caption: "board", width, cells, current, seen: isMarking ? around(current) : [] }],
        text: explain(steps),
      };
    },
  };
}

/** @type {(lesson: Lesson) => Walkthrough} */
function copying(lesson) {
  const { width, before, after, around, place, verdict } = matrixOf(lesson);
  const count = before.length;
  const opening = [
    "Every cell must change at once, yet we visit them one by one. The simplest way is to read from a copy, and write to the board.",
    "Pass one copies the whole board. That doubles the memory, and the copy never changes.",
  ];
  return {
    legend: [],
    passes: [1, count],
    after(steps) {
      const current = steps - 2;
      const board = before.map((state, cell) => plain(cell <= current ? after[cell] : state));
      const copy = before.map((state) => (steps ? plain(state) : { text: "", kind: "" }));
      const end = current === count - 1 ? " That is the next generation." : "";
      return {
        tables: [
          { caption: "copy", width, cells: copy, current, seen: current >= 0 ? around(current) : [] },
          { caption: "board", width, cells: board, current },
        ],
        text: opening[steps] ?? `Pass two, ${place(current)}: ${verdict(current, "1 in the copy")}.${end}`,
      };
    },
  };
}

/** @type {(lesson: Lesson) => Walkthrough} */
function counting(lesson) {
  const { rule, counts, isInfinite, wraps } = lesson;
  if (rule.startsWith("B0"))
    throw new Error("Under this rule the empty plane comes to life, and no set can hold that.");
  const { width, before, after, around } = matrixOf(lesson);
  const indexOf = (/** @type {number[]} */ [x, y]) => y * width + x;
  const place = (/** @type {number} */ cell) => `(${cell % width}, ${Math.floor(cell / width)})`;
  const all = [...before.keys()];
  const [live, next] = [all.filter((cell) => before[cell]), new Set(all.filter((cell) => after[cell]))];
  const edges = isInfinite
    ? "The plane then needs no edges."
    : `This board has edges, so a count that falls off it ${wraps ? "comes in at the other side" : "is dropped"}.`;
  const totals = new Map(counts.map(([cell, count]) => [indexOf(cell), count]));
  const counted = all.filter((cell) => totals.has(cell));

  /** @param {number} steps */
  function explain(steps) {
    if (steps === 0) {
      return `Keep only the set of live cells, so that the work follows the population. Only a live cell or a neighbour of one can be alive next, so only those get a count. ${edges}`;
    }
    if (steps <= live.length)
      return `Pass one: the live cell ${place(live[steps - 1])} adds 1 to the count of each of its neighbours.`;
    const cell = counted[steps - live.length - 1];
    const fate = FATES[Number(live.includes(cell))][Number(next.has(cell))];
    const end = cell === counted.at(-1) ? " The new set is the next generation." : "";
    return `Pass two: ${place(cell)} has the count ${totals.get(cell)}. The cell ${fate}${next.has(cell) ? ", so it joins the new set" : ""}.${end}`;
  }

  return {
    legend: [],
    passes: [live.length, counted.length],
    after(steps) {
      const isCounting = steps <= live.length;
      const current = isCounting ? live[steps - 1] : counted[steps - live.length - 1];
      const added = live.slice(0, steps).flatMap(around);
      const countOf = (/** @type {number} */ cell) =>
        isCounting
          ? added.filter((other) => other === cell).length || (live.includes(cell) ? 0 : "")
          : (totals.get(cell) ?? "");
      const old = all.map((cell) => ({ text: String(countOf(cell)), kind: live.includes(cell) ? "alive" : "" }));
      const joined = all.map((cell) => ({
        text: "",
        kind: !isCounting && cell <= current && next.has(cell) ? "alive" : "",
      }));
      return {
        tables: [
          {
            caption: "live cells and counts",
            width,
            cells: old,
            current,
            seen: isCounting && steps ? around(current) : [],
          },
          { caption: "new set", width, cells: joined, current: isCounting ? undefined : current },
        ],
        text: explain(steps),
      };
    },
  };
}

/** @type {Record<string, (lesson: Lesson) => Walkthrough>} */
export const ALGORITHMS = {
  copy: copying,
  sign: (lesson) =>
    marking(lesson, {
      marks: lesson.sign,
      legend: [
        ["2", "dies", "dies"],
        ["-1", "born", "is born"],
      ],
      test: "above 0",
      settles: "becomes",
    }),
  "plus-two": (lesson) =>
    marking(lesson, {
      marks: lesson.plusTwo,
      legend: [
        ["1", "dies", "dies"],
        ["2", "born", "is born"],
        ["3", "alive", "lives on"],
      ],
      test: "odd",
      settles: "is halved, rounding down, to",
    }),
  set: counting,
};
