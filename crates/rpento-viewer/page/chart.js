// The population at each generation that has been measured. It never draws a line across those that were not.

import { formatCount, freshContext, themeColour } from "./dom.js";

/**
 * @typedef {object} Point
 * @property {bigint} generation
 * @property {bigint} population
 * @property {boolean} isJoined Whether every generation since the point before was measured
 */

const MOST_POINTS = 2000;
const BUCKETS = 300n;

export class Chart {
  /** @type {Point[]} */
  #points = [];
  /** @type {Point | undefined} */
  #now;
  /** Where the line was last cut, which may be some way past the last point. @type {bigint | undefined} */
  #measuredUpTo;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.canvas = canvas;
  }

  /** Forgets this generation and all later ones, or with none given, everything. @param {bigint} [generation] */
  forget(generation) {
    const kept = this.#points.findLastIndex((point) => generation !== undefined && point.generation < generation) + 1;
    this.#measuredUpTo = this.#points[kept]?.isJoined ? generation : undefined;
    this.#points.length = kept;
  }

  /**
   * Marks a generation as the present one. Any later points stay, since running on would give them again.
   * @param {bigint} generation
   * @param {bigint} population
   */
  add(generation, population) {
    const points = this.#points;
    const at = points.findLastIndex((point) => point.generation < generation) + 1;
    const [before, next] = [points[at - 1], points[at]];
    const isWithinALine = next?.isJoined ?? generation === this.#measuredUpTo;
    this.#now = { generation, population, isJoined: !before || before.generation === generation - 1n || isWithinALine };
    points.splice(at, next?.generation === generation ? 1 : 0, this.#now);
    if (points[at + 1]?.generation === generation + 1n) points[at + 1].isJoined = true;
    if (points.length > MOST_POINTS) this.#points = thinned(points, this.#now);
  }

  draw() {
    const { canvas } = this;
    const [context, points] = [freshContext(canvas), this.#points];
    const [width, floor] = [canvas.clientWidth, canvas.clientHeight - 20];
    const [accent, faint] = ["--accent", "--faint"].map((name) => themeColour(canvas, name));
    Object.assign(context, { fillStyle: faint, font: "11px system-ui, sans-serif" });
    if (points.length < 2) {
      canvas.ariaLabel = "The population is charted here as it runs";
      return context.fillText(canvas.ariaLabel, 8, 15);
    }

    const [first, last] = [points[0].generation, points[points.length - 1].generation];
    const highest = points.reduce((most, { population }) => (population > most ? population : most), 0n);
    canvas.ariaLabel = points.every((point) => point.isJoined)
      ? `Population, up to ${formatCount(highest, 12)}`
      : `Highest seen: ${formatCount(highest, 12)}. Grey was not measured.`;
    context.fillText(canvas.ariaLabel, 8, 15);
    context.fillText(formatCount(first, 12), 8, floor + 14);
    context.textAlign = "right";
    context.fillText(`generation ${formatCount(last, 12)}`, width - 8, floor + 14);

    const share = (/** @type {bigint} */ part, /** @type {bigint} */ whole) =>
      Number((part * 4096n) / (whole || 1n)) / 4096;
    const places = points.map(({ generation, population }) => [
      8 + (width - 16) * share(generation - first, last - first),
      floor - (floor - 24) * share(population, highest),
    ]);
    const [line, area, gaps, dots] = [new Path2D(), new Path2D(), new Path2D(), new Path2D()];
    for (let at = 1; at < points.length; at++) {
      const [[left, from], [right, to]] = [places[at - 1], places[at]];
      if (points[at].isJoined) {
        line.moveTo(left, from);
        line.lineTo(right, to);
        area.moveTo(left, floor);
        [places[at - 1], places[at], [right, floor]].forEach(([x, y]) => area.lineTo(x, y));
      } else {
        gaps.rect(left, 22, right - left, floor - 22);
        [places[at - 1], places[at]].forEach(([x, y]) => dots.rect(x - 1.5, y - 1.5, 3, 3));
      }
    }
    for (const [path, fillStyle] of /** @type {const} */ ([
      [gaps, `${faint}28`],
      [area, `${accent}30`],
      [dots, accent],
    ])) {
      Object.assign(context, { fillStyle }).fill(path);
    }
    Object.assign(context, { strokeStyle: accent, lineWidth: 1.25, lineCap: "round" }).stroke(line);
    if (this.#now && this.#now.generation < last) {
      const x = 8 + (width - 16) * share(this.#now.generation - first, last - first);
      Object.assign(context, { fillStyle: faint }).fillRect(x - 0.5, 22, 1, floor - 22);
    }
  }
}

/**
 * Of each stretch of generations about a pixel wide, it keeps the first point, the last, the lowest and the highest.
 * @param {Point[]} points
 * @param {Point} now It is kept too
 */
function thinned(points, now) {
  const [first, span] = [points[0].generation, points[points.length - 1].generation - points[0].generation];
  /** @type {Point[][]} */
  const buckets = [];
  for (const point of points) (buckets[Number(((point.generation - first) * BUCKETS) / span)] ??= []).push(point);

  const keep = new Set(
    buckets.flatMap((bucket) => {
      const byHeight = bucket.toSorted((a, b) => Number(a.population - b.population));
      return [bucket[0], bucket.at(-1), byHeight[0], byHeight.at(-1)];
    }),
  );
  const kept = [];
  let isJoined = true;
  for (const point of points) {
    isJoined &&= point.isJoined;
    if (keep.has(point) || point === now) {
      kept.push({ ...point, isJoined });
      isJoined = true;
    }
  }
  return kept;
}
