// The lesson: one generation of a small board, by each of the reference algorithms.

import { asSentence, make } from "./dom.js";
import { ALGORITHMS } from "./walkthrough.js";

/** @import { Table, Walkthrough } from "./walkthrough.js" */

const RULES = new Map([
  ["B3/S23", "Life"],
  ["B2345678/S2345678", "simplified"],
]);

/** Such as "2 or 3", or "2 or more". @param {string} digits */
function inWords(digits) {
  if (digits.length > 2 && "012345678".endsWith(digits)) return `${digits[0]} or more`;
  return new Intl.ListFormat("en-GB", { type: "disjunction" }).format(digits);
}

/** @param {string} rule Such as B3/S23 */
function statementOf(rule) {
  const [birth, survival] = rule.split("/").map((part) => part.slice(1));
  const born = birth ? `A dead cell is born if it has ${inWords(birth)} live neighbours.` : "No cell is ever born.";
  const lives = survival
    ? `A live cell lives on if it has ${inWords(survival)}, and otherwise dies.`
    : "Every live cell dies.";
  return `${born} ${lives}`;
}

/** @param {Table} table */
function layOut({ caption, width, cells, current, seen }) {
  const table = make("table", {}, make("caption", {}, caption));
  for (const [at, { text, kind }] of cells.entries()) {
    const box = (at % width ? table.rows[table.rows.length - 1] : table.insertRow()).insertCell();
    box.textContent = text;
    box.className = `${kind} ${at === current ? "current" : seen?.includes(at) ? "seen" : ""}`;
  }
  table.style.setProperty("--columns", String(width));
  table.style.setProperty("--rows", String(cells.length / width));
  return table;
}

export class Classroom {
  #algorithm = make(
    "select",
    { id: "lesson-algorithm", onchange: () => this.#restart() },
    ...Object.keys(ALGORITHMS).map((name) => new Option(name, name, name === "sign", name === "sign")),
  );
  #rule = make("select", { id: "lesson-rule", onchange: () => this.#restart() });
  #statement = make("p", { id: "statement" });
  #legend = make("p", { className: "legend" });
  #matrix = make("div", { id: "matrix" });
  #explanation = make("p", { id: "explanation", ariaLive: "polite" });

  #playButton = make(
    "button",
    { id: "lesson-play", onclick: () => (this.#timer ? this.pause() : this.play()) },
    "Play",
  );

  element = make(
    "div",
    { className: "classroom" },
    make(
      "div",
      { className: "page" },
      make(
        "div",
        { className: "row" },
        make("label", {}, "Algorithm ", this.#algorithm),
        make("label", {}, "Rule ", this.#rule),
      ),
      this.#statement,
      this.#matrix,
      this.#legend,
      this.#explanation,
    ),
    make(
      "div",
      { className: "row" },
      make("button", { id: "lesson-restart", onclick: () => this.step(-Infinity) }, "Restart"),
      make("button", { id: "lesson-back", onclick: () => this.step(-1) }, "Back"),
      make("button", { id: "lesson-next", className: "primary", onclick: () => this.step() }, "Next"),
      make("button", { id: "lesson-skip", onclick: () => this.#skip() }, "End of pass"),
      this.#playButton,
    ),
  );

  stepsPerSecond = () => 1;
  /** It plays only while this holds. */
  isWatched = () => true;

  #timer = 0;
  /** @type {Walkthrough | undefined} */
  #walkthrough;
  #steps = 0;

  /** @param {(rule: string) => Promise<import("./protocol.js").Lesson>} fetchLesson */
  constructor(fetchLesson) {
    this.fetchLesson = fetchLesson;
  }

  /**
   * It fails if the board or its rule does not suit a lesson.
   * @param {string} ownRule The board's
   * @param {string} [algorithm]
   */
  async begin(ownRule, algorithm) {
    const [own] = ownRule.split(":");
    if (!/^B\d*\/S\d*$/.test(own)) {
      throw new Error(
        `A lesson needs a rule of two states that only counts eight neighbours, such as B3/S23, and not ${own}`,
      );
    }
    const rules = RULES.has(own) ? RULES : new Map([...RULES, [own, own]]);
    this.#rule.replaceChildren(...Array.from(rules, ([rule, name]) => new Option(name, rule, false, rule === own)));
    if (algorithm && !Object.hasOwn(ALGORITHMS, algorithm)) {
      throw new Error(`A lesson is one of ${Object.keys(ALGORITHMS).join(", ")}`);
    }
    if (algorithm) this.#algorithm.value = algorithm;
    await this.#restart();
  }

  async #restart() {
    const lesson = await this.fetchLesson(this.#rule.value);
    const edges = lesson.isInfinite ? "" : lesson.wraps ? "The edges wrap round." : "Beyond the edges all is dead.";
    this.#statement.replaceChildren(make("b", {}, `${lesson.rule}. `), `${statementOf(lesson.rule)} ${edges}`);
    try {
      this.#walkthrough = ALGORITHMS[this.#algorithm.value](lesson);
    } catch (error) {
      this.#walkthrough = { legend: [], passes: [0, 0], after: () => ({ tables: [], text: asSentence(error) }) };
    }
    const { legend } = this.#walkthrough;
    this.#legend.replaceChildren(
      ...legend.flatMap(([value, className, meaning]) => [make("b", { className }, value), ` ${meaning} `]),
    );
    this.step(-Infinity);
  }

  /** Pauses, and moves on or back. */
  step(steps = 1) {
    this.pause();
    this.#show(this.#steps + steps);
  }

  /** Plays to the end. From there, it starts again. */
  play() {
    this.step(this.#steps < this.#lastStep ? 0 : -Infinity);
    this.#playButton.textContent = "Pause";
    this.#timer = window.setInterval(() => {
      if (this.isWatched()) this.#show(this.#steps + 1);
      if (this.#steps === this.#lastStep) this.pause();
    }, 1000 / this.stepsPerSecond());
  }

  pause() {
    clearInterval(this.#timer);
    [this.#timer, this.#playButton.textContent] = [0, "Play"];
  }

  get #lastStep() {
    return this.#walkthrough?.passes.reduce((first, second) => first + second) ?? 0;
  }

  #skip() {
    const first = this.#walkthrough?.passes[0] ?? 0;
    this.step(this.#steps < first ? first - this.#steps : Infinity);
  }

  /** @param {number} steps */
  #show(steps) {
    if (!this.#walkthrough) return;
    this.#steps = Math.max(0, Math.min(this.#lastStep, steps));
    const { tables, text } = this.#walkthrough.after(this.#steps);
    this.#matrix.style.setProperty("--tables", String(tables.length));
    this.#matrix.replaceChildren(...tables.map(layOut));
    this.#explanation.textContent = text;
    centreOn(this.#matrix.querySelector(".current"), this.#matrix);
    // Where there is too little room, the rule gives way to the explanation once the lesson is under way.
    this.#explanation.parentElement?.scrollTo(0, this.#steps && 1e6);
  }
}

/**
 * Scrolls a `box` to a `cell` in it. The browser's own way would scroll the whole page too.
 * @param {Element | null} cell
 * @param {Element} box
 */
function centreOn(cell, box) {
  if (!cell) return;
  const [inner, outer] = [cell.getBoundingClientRect(), box.getBoundingClientRect()];
  box.scrollBy(
    inner.x - outer.x - (outer.width - inner.width) / 2,
    inner.y - outer.y - (outer.height - inner.height) / 2,
  );
}
