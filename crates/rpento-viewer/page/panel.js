// The header and the side panel, which say what is on the board.

import { layOut } from "./answer.js";
import { Chart } from "./chart.js";
import { element, find, formatCount, say } from "./dom.js";

/** @import { Report, Result, State } from "./protocol.js" */

export const narrow = matchMedia("(width < 760px)");

export class Panel {
  chart = new Chart(find("chart", HTMLCanvasElement));
  /** @type {State | undefined} */
  #state;

  /** @param {Result} result */
  show({ state, points }) {
    const old = this.#state;
    this.#state = state;
    this.showCounts();
    say("rule", (element("rule").title = state.rule));
    say("name", state.name ?? "Pattern");
    say("comments", state.comments.join("\n"));
    element("comments").hidden = state.comments.length === 0;
    find("undo", HTMLButtonElement).disabled = !state.canUndo;
    find("redo", HTMLButtonElement).disabled = !state.canRedo;
    find("force", HTMLButtonElement).hidden = !state.canForce;
    // Only the fields that are out of date are written, since the user may be filling in the others.
    const [[rule, grid], [oldRule, oldGrid]] = [state.rule.split(":"), old?.rule.split(":") ?? []];
    if (rule !== oldRule) showRule(state);
    if (grid !== oldGrid || !old) showGrid(state);

    if (old) this.#forgetWhatNoLongerHolds(old, state);
    for (const [generation, population] of [...points, [state.generation, state.population]]) {
      this.chart.add(BigInt(generation), BigInt(population));
    }
    this.chart.draw();
  }

  showCounts() {
    for (const id of /** @type {const} */ (["generation", "population"])) {
      element(id).title = this.#state?.[id] ?? "0";
      say(id, formatCount(BigInt(element(id).title), narrow.matches ? 12 : 18));
    }
  }

  /** Puts the rule and the grid in their fields, over whatever was typed there. */
  showSetting() {
    if (!this.#state) return;
    showRule(this.#state);
    showGrid(this.#state);
  }

  /** Forgets what has been learnt of the run. */
  startAgain() {
    this.answer(undefined);
    this.chart.forget();
    if (this.#state) this.show({ state: this.#state, points: [], warnings: [] });
  }

  /** @param {Report | undefined} report */
  answer(report) {
    const start = formatCount(BigInt(this.#state?.origins.at(-1)?.[0] ?? 0));
    element("answer").replaceChildren(...(report ? layOut(report, start) : []));
    element("answer").hidden = !report;
  }

  /**
   * The chart and the answer hold only up to the first change that the two states do not share.
   * @param {State} old
   * @param {State} state
   */
  #forgetWhatNoLongerHolds(old, state) {
    const [before, after] = [old, state].map(({ origins }) => new Set(origins.map(([, edition]) => edition)));
    const changes = [...old.origins, ...state.origins].filter(
      ([, edition]) => before.has(edition) !== after.has(edition),
    );
    if (changes.length === 0) return;
    const first = changes.map(([generation]) => BigInt(generation)).reduce((a, b) => (a < b ? a : b));
    this.chart.forget(old.story === state.story ? first : undefined);
    this.answer(undefined);
  }
}

/** @param {State} state */
function showRule({ rule }) {
  find("new-rule", HTMLInputElement).value = rule.split(":")[0];
}

/** @param {State} state */
function showGrid({ rule, columns, rows }) {
  const suffix = rule.split(":")[1] ?? "";
  const edges = !suffix ? "" : /^[PT][1-9]\d*,[1-9]\d*$/.test(suffix) ? suffix[0] : "other";
  find("edges", HTMLSelectElement).value = edges;
  find("width", HTMLInputElement).value = columns?.[1] ?? "64";
  find("height", HTMLInputElement).value = rows?.[1] ?? "64";

  const kind = { P: "with dead edges", T: "with wrapped edges" }[edges] ?? `(:${suffix})`;
  const sides = [columns, rows].map((span) => (span ? formatCount(BigInt(span[1])) : "∞"));
  say("grid-text", `${sides.join(" × ")} ${kind}`);
  element("bounded").hidden = !suffix;
}
