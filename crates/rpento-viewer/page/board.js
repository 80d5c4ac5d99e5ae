// Drawing the board. The session sends a byte for each sample on the screen, and nothing else.

import { Camera, ROW_PITCH } from "./camera.js";
import { freshContext, themeColour } from "./dom.js";

/** @import { Connection, State } from "./protocol.js" */

/** A frame starts with the grid's colour and 256 more. */
const PALETTE_BYTES = 3 * 257;

/** An object's name and its rectangle. @typedef {[string, string[]]} Label */

/** The methods that move the camera give the board back, so that `redraw` can follow. */
export class Board {
  /** The pixels of its width that tools lie over. */
  covered = 0;
  camera = new Camera();
  /** @type {State | undefined} */
  state;
  /** @type {bigint[] | undefined} */
  selection;
  /** Whether to mark the middle cell, which the keyboard draws on. */
  hasCursor = false;
  hasLabels = false;
  /** @type {(frame: {isBlank: boolean, whyNoLabels: string}) => void} */
  onDrawn = () => {};

  #image = new ImageData(1, 1);
  #sheet = new OffscreenCanvas(1, 1);
  /** @type {Promise<void>} */
  #drawing = Promise.resolve();
  #isQueued = false;
  /** A move that depends on the canvas's size, and waits for it to have one. @type {(() => void) | undefined} */
  #postponed;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Connection} connection
   */
  constructor(canvas, connection) {
    this.canvas = canvas;
    this.connection = connection;
  }

  /**
   * @param {State} state
   * @param {boolean} follows Whether to keep the live cells on the screen
   */
  show(state, follows) {
    const isNew = state.story !== this.state?.story;
    [this.state, this.camera.isHexagonal] = [state, state.isHexagonal];
    return isNew ? this.fit() : follows ? this.follow() : this;
  }

  /** Draws again as soon as the frame in hand is done. Calls that come meanwhile share that one drawing. */
  redraw() {
    if (!this.#isQueued) {
      this.#isQueued = true;
      this.#drawing = this.#drawing
        .catch(() => {})
        .then(() => {
          this.#isQueued = false;
          this.catchUp();
          return this.#draw(this.camera.clone());
        });
    }
    return this.#drawing;
  }

  /** Makes the move that was waiting for the canvas to have a size, so that it cannot undo a later one. */
  catchUp() {
    this.#postponed?.();
  }

  /** The grid if it is small, and else these `cells`. @param {string[] | null | undefined} cells */
  #subject(cells) {
    const { columns, rows } = this.state ?? {};
    const isSmall = columns && rows && Number(columns[1]) <= 4096 && Number(rows[1]) <= 4096;
    const corner = [columns?.[0] ?? "0", rows?.[0] ?? "0"];
    return (isSmall ? [...corner, columns[1], rows[1]] : (cells ?? [...corner, "1", "1"])).map(BigInt);
  }

  get #hasRoom() {
    return this.canvas.clientWidth > this.covered && this.canvas.clientHeight > 0;
  }

  fit(cells = this.state?.bounds) {
    this.#postponed = this.#hasRoom ? undefined : () => this.fit(cells);
    const { clientWidth, clientHeight } = this.canvas;
    if (this.#hasRoom) this.camera.fit(this.#subject(cells), clientWidth - this.covered, clientHeight);
    return this;
  }

  /**
   * Fits the cells, and then makes any of these changes to the view.
   * @param {{scale?: number, right?: number, down?: number}} view Pixels for a cell, and cells from the middle
   */
  aim(view) {
    this.fit();
    if (this.#postponed) this.#postponed = () => this.aim(view);
    else this.camera.adjust(view);
    return this;
  }

  /** Goes to where the pattern started. */
  goHome() {
    return this.fit(this.state?.home ?? null);
  }

  /** Goes near enough to a cell to see it. @param {bigint[]} cell */
  lookAt(cell) {
    this.camera.centreOn([...cell, 1n, 1n]);
    this.camera.zoom = Math.max(this.camera.zoom, 5);
    return this;
  }

  /** @param {number} steps */
  zoom(steps) {
    this.camera.zoomBy(steps);
    return this;
  }

  /** Keeps the live cells on the screen, zooming out if it must. */
  follow() {
    const [cells, { clientWidth, clientHeight }] = [this.state?.bounds?.map(BigInt), this.canvas];
    if (cells && this.#hasRoom && !this.camera.shows(cells, 0.47 * clientWidth, 0.47 * clientHeight)) {
      this.camera.fit(cells, clientWidth, clientHeight, this.camera.zoom);
    }
    return this;
  }

  /** Fits the live cells if they are all off the screen, or have shrunk to a speck. */
  rescue() {
    const cells = this.state?.bounds?.map(BigInt);
    if (!cells) return this;
    const [[left, top], [right, bottom]] = [0n, 1n].map((far) =>
      this.camera.samplesTo(cells[0] + far * cells[2], cells[1] + far * cells[3]),
    );
    const [reachX, reachY] = this.camera.toSamples(this.canvas.clientWidth / 2, this.canvas.clientHeight / 2);
    const isInSight = left < reachX && right > -reachX && top < reachY && bottom > -reachY;
    const isASpeck = this.camera.scale * Math.max(right - left, bottom - top) < 24;
    return isInSight && !isASpeck ? this : this.fit();
  }

  /** No observer hears of a canvas that is hidden and shown again between two frames, so it would stay undrawn. */
  #lookAgainSoon() {
    requestAnimationFrame(() => this.#hasRoom && this.redraw());
  }

  /** @param {Camera} camera */
  async #draw(camera) {
    if (!this.state) return;
    if (!this.#hasRoom) return this.#lookAgainSoon();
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
    const theme = this.canvas.closest("[data-theme=dark]") ? "dark" : "light";
    const bytes = await this.connection.call("frame", JSON.stringify([...corner, width, height, camera.level, theme]));
    const [labels, whyNoLabels] = await this.#fetchLabels(camera, [x, y, 2 * reachX, 2 * reachY]);
    if (!this.#hasRoom) return this.#lookAgainSoon();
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
      camera.samplesTo(x, y).map((offset, axis) => Math.max(-9, Math.min(1e4, offset - (axis ? rows : columns))));
    this.#shadeTheOutside(context, place);

    const accent = themeColour(this.canvas, "--accent");
    Object.assign(context, { strokeStyle: accent, fillStyle: `${accent}28`, lineWidth: 2 / camera.scale });
    /** @param {bigint[]} rectangle */
    const outline = ([x, y, width, height]) => {
      const [[left, top], [right, bottom]] = [place([x, y]), place([x + width, y + height])];
      const path = new Path2D();
      path.rect(left, top, right - left, bottom - top);
      context.stroke(path);
      return path;
    };
    if (this.selection) context.fill(outline(this.selection));
    if (this.hasCursor && camera.level === 0) outline([...camera.cellAt(0, 0), 1n, 1n]);
    this.#writeLabels(context, labels, place);
    this.onDrawn({ isBlank: !samples.some(Boolean), whyNoLabels });
  }

  /**
   * The labels if they are wanted, or else why there are none.
   * @param {Camera} camera
   * @param {(bigint | number)[]} view
   * @returns {Promise<[Label[], string]>}
   */
  async #fetchLabels(camera, view) {
    if (!this.hasLabels) return [[], ""];
    if (camera.zoom < 1) return [[], "zoom in to see labels"];
    return this.connection.call("labels", JSON.stringify(view.map(String))).then(
      (bytes) => [JSON.parse(new TextDecoder().decode(bytes)), ""],
      (error) => [[], error.message],
    );
  }

  /**
   * Each goes above its object, or else below it, and is left out if it would cover another in both places.
   * @param {CanvasRenderingContext2D} context
   * @param {Label[]} labels
   * @param {(cell: bigint[]) => number[]} place
   */
  #writeLabels(context, labels, place) {
    const toPixels = new DOMMatrix().scale(1 / devicePixelRatio).multiply(context.getTransform());
    const [fillStyle, strokeStyle] = ["--label", "--paper"].map((name) => themeColour(this.canvas, name));
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    Object.assign(context, { fillStyle, strokeStyle, font: "600 11px system-ui, sans-serif", textAlign: "center" });
    Object.assign(context, { lineWidth: 3, lineJoin: "round" });
    /** @type {{x: number, y: number, reach: number}[]} */
    const written = [];
    for (const [name, rectangle] of labels) {
      const [x, y, width, height] = rectangle.map(BigInt);
      const [[left, top], [right, bottom]] = [place([x, y]), place([x + width, y + height])];
      const text = name.length > 24 ? `${name.slice(0, 23)}…` : name;
      const reach = context.measureText(text).width / 2 + 2;
      const spots = [top, bottom].map((row, isBelow) => {
        const { x, y } = toPixels.transformPoint({ x: (left + right) / 2, y: row });
        return { x, y: y + (isBelow ? 12 : -4), reach };
      });
      const spot = spots.find(({ x, y }) =>
        written.every((other) => Math.abs(other.x - x) > other.reach + reach || Math.abs(other.y - y) > 11),
      );
      if (!spot) continue;
      written.push(spot);
      context.strokeText(text, spot.x, spot.y);
      context.fillText(text, spot.x, spot.y);
    }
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
    context.fillStyle = themeColour(this.canvas, "--line");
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
