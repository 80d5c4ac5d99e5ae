// The population at the generations that have been shown.

import { find, formatCount, freshContext, themeColour } from "./dom.js";

const MOST_POINTS = 600;

export class Chart {
  #canvas = find("chart", HTMLCanvasElement);
  /** @type {[bigint, bigint][]} */
  #points = [];

  clear() {
    this.#points = [];
  }

  /**
   * Any later points are forgotten.
   * @param {bigint} generation
   * @param {bigint} population
   */
  add(generation, population) {
    this.#points = this.#points.filter(
      ([earlier], index) => earlier < generation && (this.#points.length < MOST_POINTS || index % 2 === 0),
    );
    this.#points.push([generation, population]);
    this.draw();
  }

  draw() {
    const [context, { clientWidth: width, clientHeight: height }] = [freshContext(this.#canvas), this.#canvas];
    const [first, last] = [this.#points.at(0)?.[0] ?? 0n, this.#points.at(-1)?.[0] ?? 0n];
    const highest = this.#points.reduce((most, [, population]) => (population > most ? population : most), 1n);
    const share = (/** @type {bigint} */ part, /** @type {bigint} */ whole) =>
      Number((part * 4096n) / (whole || 1n)) / 4096;
    const floor = height - 20;
    for (const [generation, population] of this.#points) {
      context.lineTo(
        8 + (width - 16) * share(generation - first, last - first),
        floor - (floor - 22) * share(population, highest),
      );
    }
    Object.assign(context, {
      strokeStyle: themeColour("--accent"),
      fillStyle: `${themeColour("--accent")}30`,
      lineWidth: 1.5,
      lineJoin: "round",
    });
    context.stroke();
    context.lineTo(last > first ? width - 8 : 8, floor);
    context.lineTo(8, floor);
    context.fill();

    Object.assign(context, { fillStyle: themeColour("--faint"), font: "11px system-ui, sans-serif" });
    context.fillText(
      last > first ? `Population, up to ${formatCount(highest)}` : "The population is charted here as it runs",
      8,
      15,
    );
    context.fillText(last > first ? formatCount(first) : "", 8, height - 6);
    context.textAlign = "right";
    context.fillText(last > first ? `generation ${formatCount(last)}` : "", width - 8, height - 6);
  }
}
