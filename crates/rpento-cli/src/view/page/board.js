// Drawing the board. The binary sends a byte for each sample on the screen, and nothing else.

import { Camera, ROW_PITCH } from "./camera.js";
import { find, freshContext, say, themeColour } from "./dom.js";
import { call } from "./server.js";

/** @typedef {import("./server.js").State} State */

/** A frame starts with the grid's colour and 256 more. */
const PALETTE_BYTES = 3 * 257;

export class Board {
  canvas = find("board", HTMLCanvasElement);
  camera = new Camera();
  /** @type {State | undefined} */
  state;
  /** Whether to mark the middle cell, which the keyboard draws on. */
  hasCursor = false;

  #image = new ImageData(1, 1);
  #sheet = new OffscreenCanvas(1, 1);
  /** @type {Promise<void>} */
  #drawing = Promise.resolve();
  #isQueued = false;

  /** Draws again as soon as the frame in hand is done. Calls that come meanwhile share that one drawing. */
  redraw() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      this.#drawing = this.#drawing
        .catch(() => {})
        .then(() => {
          this.#isQueued = false;
          return this.#draw(this.camera.clone());
        });
    }
    return this.#drawing;
  }

  /** The grid if it is small, and else the live cells. */
  get subject() {
    const { bounds, columns, rows } = this.state ?? {};
    const isSmall = columns && rows && Number(columns[1]) <= 4096 && Number(rows[1]) <= 4096;
    return (isSmall ? [columns[0], rows[0], columns[1], rows[1]] : (bounds ?? ["0", "0", "1", "1"])).map(BigInt);
  }

  fit() {
    this.camera.fit(this.subject, this.canvas.clientWidth, this.canvas.clientHeight);
  }

  /** Keeps the live cells on the screen, zooming out if it must. */
  follow() {
    const [cells, { clientWidth, clientHeight }] = [this.state?.bounds?.map(BigInt), this.canvas];
    if (cells && !this.camera.shows(cells, 0.47 * clientWidth, 0.47 * clientHeight)) {
      this.camera.fit(cells, clientWidth, clientHeight, this.camera.zoom);
    }
  }

  /** @param {Camera} camera */
  async #draw(camera) {
    const [reachX, reachY] = camera
      .toSamples(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2)
      .map((reach) => Math.ceil(reach) + 2);
    const level = BigInt(camera.level);
    // Samples are cut on multiples of their size, so that the picture does not shimmer as it moves.
    const [x, y] = camera.cellAt(0, 0).map((cell, axis) => ((cell >> level) - BigInt(axis ? reachY : reachX)) << level);
    const hasHexagons = camera.isHexagonal && camera.scale >= 8;
    // Only the samples around the live cells are fetched, but each hexagon is drawn, live or dead.
    const bounds = hasHexagons ? undefined : (this.state?.bounds ?? ["0", "0", "0", "0"]).map(BigInt);
    const [[firstX, width], [firstY, height]] = [x, y].map((start, axis) =>
      span(start, 2 * (axis ? reachY : reachX), level, bounds && [bounds[axis], bounds[axis + 2]]),
    );
    const corner = [x + (BigInt(firstX) << level), y + (BigInt(firstY) << level)].map(String);
    const request = [...corner, width, height, camera.level, document.documentElement.dataset.theme];
    const bytes = new Uint8Array(await (await call("frame", JSON.stringify(request))).arrayBuffer());
    const colour = (/** @type {number} */ index) => `rgb(${bytes.subarray(3 * index + 3, 3 * index + 6).join()})`;
    const samples = bytes.subarray(PALETTE_BYTES);

    const context = freshContext(this.canvas);
    context.fillStyle = colour(0);
    context.fillRect(0, 0, this.canvas.clientWidth, this.canvas.clientHeight);
    // From here on, a unit is a sample, and (0, 0) is the first.
    const [columns, rows] = camera.samplesTo(x, y);
    const [left, top] = camera.toPixels(columns, rows);
    context.translate(Math.round(left + this.canvas.clientWidth / 2), Math.round(top + this.canvas.clientHeight / 2));
    const [acrossX, downX, downY] = [camera.scale, ...camera.toPixels(0, 1)];
    context.transform(acrossX, 0, downX, downY, 0, 0);

    if (hasHexagons) {
      drawHexagons(context, samples, 2 * reachX, colour);
    } else {
      context.imageSmoothingEnabled = false;
      context.drawImage(this.#toImage(bytes, width, height), firstX, firstY);
      context.fillStyle = colour(-1);
      for (let line = 0; camera.scale >= 8 && line < 2 * Math.max(reachX, reachY); line++) {
        context.fillRect(line, 0, 1 / camera.scale, 2 * reachY);
        context.fillRect(0, line, 2 * reachX, 1 / camera.scale);
      }
    }
    const place = (/** @type {bigint[]} */ [x, y]) =>
      camera.samplesTo(x, y).map((offset, axis) => Math.max(-9, Math.min(1e5, offset - (axis ? rows : columns))));
    this.#shadeTheOutside(context, place);
    if (this.hasCursor && camera.level === 0) {
      const [cursorX, cursorY] = place(camera.cellAt(0, 0));
      Object.assign(context, { strokeStyle: themeColour("--accent"), lineWidth: 2 / camera.scale });
      context.strokeRect(cursorX, cursorY, 1, 1);
    }
    say("scale", camera.level ? `A pixel is 2^${camera.level} cells` : `A cell is ${camera.scale} px`);
  }

  /**
   * @param {Uint8Array} bytes
   * @param {number} width
   * @param {number} height
   */
  #toImage(bytes, width, height) {
    const palette = new Uint8Array(1024).map((_, at) => (at % 4 === 3 ? 255 : bytes[3 + 3 * (at >> 2) + (at % 4)]));
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      Object.assign(this.#sheet, { width, height });
    }
    paint(new Uint32Array(this.#image.data.buffer), bytes.subarray(PALETTE_BYTES), new Uint32Array(palette.buffer));
    this.#sheet.getContext("2d")?.putImageData(this.#image, 0, 0);
    return this.#sheet;
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {(cell: bigint[]) => number[]} place
   */
  #shadeTheOutside(context, place) {
    context.fillStyle = themeColour("--line");
    for (const [axis, span] of [this.state?.columns, this.state?.rows].entries()) {
      if (!span) continue;
      const [first, end] = [BigInt(span[0]), BigInt(span[0]) + BigInt(span[1])].map(
        (edge) => place([edge, edge])[axis],
      );
      for (const [from, length] of [
        [-9, first + 9],
        [end, 1e5],
      ]) {
        if (axis) context.fillRect(-9, from, 1e5, length);
        else context.fillRect(from, -9, length, 1e5);
      }
    }
  }
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {Uint8Array} samples
 * @param {number} width
 * @param {(index: number) => string} colour
 */
function drawHexagons(context, samples, width, colour) {
  // The corners, a little drawn in, in the slanted units of the samples.
  const corners = [0, 1, 2, 3, 4, 5].map((turn) => {
    const [right, down] = [Math.sin, Math.cos].map((side) => (0.46 * side((turn * Math.PI) / 3)) / ROW_PITCH);
    return [0.5 + right + down / ROW_PITCH / 2, 0.5 + down / ROW_PITCH];
  });
  for (const [at, sample] of samples.entries()) {
    const [x, y] = [at % width, Math.floor(at / width)];
    context.fillStyle = colour(sample || -1);
    if (sample === 0) {
      context.fillRect(x + 0.42, y + 0.42, 0.16, 0.16);
      continue;
    }
    context.beginPath();
    corners.forEach(([dx, dy]) => context.lineTo(x + dx, y + dy));
    context.fill();
  }
}

/**
 * Of `count` samples from the cell `start`, the first that is near the cells and how many are, which is 1 or more.
 * @param {bigint} start
 * @param {number} count
 * @param {bigint} level
 * @param {bigint[] | undefined} cells The first, and how many
 */
function span(start, count, level, cells) {
  if (!cells) return [0, count];
  // Steps of 64 keep the size the same from one frame to the next.
  const [low, high] = [cells[0], cells[0] + cells[1]].map((cell) => 64 * Number((cell - start) >> (level + 6n)));
  const first = Math.max(0, Math.min(count - 1, low));
  return [first, Math.max(1, Math.min(count, high + 64) - first)];
}

/**
 * @param {Uint32Array} pixels
 * @param {Uint8Array} samples
 * @param {Uint32Array} colours
 */
function paint(pixels, samples, colours) {
  for (let at = 0; at < pixels.length; at++) pixels[at] = colours[samples[at]];
}
