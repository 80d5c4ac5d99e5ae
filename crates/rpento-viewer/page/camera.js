// What part of the plane is on the screen. Places may have hundreds of digits, so they are BigInts.

/** Places are held in this many binary digits after the point. */
const POINT = 12;

/** The pixels across a cell at each zoom from 0 up. Below 0, each zoom halves it. */
const SCALES = [1, 2, 3, 4, 6, 8, 11, 16, 22, 32, 45, 64];
const FARTHEST = -3000;

/** From one row of hexagons to the next, in widths. */
export const ROW_PITCH = Math.sqrt(3) / 2;

export class Camera {
  /** The place in the middle of the screen. */
  x = 0n;
  y = 0n;
  zoom = 7;
  isHexagonal = false;

  /** A sample is 2^level cells across. */
  get level() {
    return Math.max(0, -this.zoom);
  }

  /** The pixels across a sample. */
  get scale() {
    return SCALES[Math.max(0, this.zoom)];
  }

  /**
   * From an offset in pixels to one in samples. Each row of hexagons lies half a cell left of the one above.
   * @param {number} right
   * @param {number} down
   */
  toSamples(right, down) {
    const rows = down / this.scale / (this.isHexagonal ? ROW_PITCH : 1);
    return [right / this.scale + (this.isHexagonal ? rows / 2 : 0), rows];
  }

  /**
   * The reverse of toSamples.
   * @param {number} columns
   * @param {number} rows
   */
  toPixels(columns, rows) {
    return (this.isHexagonal ? [columns - rows / 2, rows * ROW_PITCH] : [columns, rows]).map(
      (length) => length * this.scale,
    );
  }

  /**
   * @param {number} right
   * @param {number} down
   */
  #placeAt(right, down) {
    const [dx, dy] = this.toSamples(right, down).map(
      (samples) => BigInt(Math.round(samples * 2 ** POINT)) << BigInt(this.level),
    );
    return [this.x + dx, this.y + dy];
  }

  /**
   * The cell at this offset in pixels from the middle.
   * @param {number} right
   * @param {number} down
   */
  cellAt(right, down) {
    return this.#placeAt(right, down).map((place) => place >> BigInt(POINT));
  }

  /**
   * The offset in samples from the middle to the corner of a cell.
   * @param {bigint} x
   * @param {bigint} y
   */
  samplesTo(x, y) {
    return [(x << BigInt(POINT)) - this.x, (y << BigInt(POINT)) - this.y].map(
      (offset) => Number(offset >> BigInt(this.level)) / 2 ** POINT,
    );
  }

  /**
   * @param {number} right In pixels
   * @param {number} down
   */
  move(right, down) {
    [this.x, this.y] = this.#placeAt(right, down);
  }

  /** Zooms about the point at this offset in pixels from the middle. @param {number} steps */
  zoomBy(steps, right = 0, down = 0) {
    this.move(right, down);
    this.zoom = Math.min(SCALES.length - 1, Math.max(FARTHEST, this.zoom + steps));
    this.move(-right, -down);
  }

  /** @param {{scale?: number, right?: number, down?: number}} change It takes the nearest scale that there is. */
  adjust({ scale, right = 0, down = 0 }) {
    this.x += BigInt(Math.round(right * 2 ** POINT));
    this.y += BigInt(Math.round(down * 2 ** POINT));
    if (!scale) return;
    const misses = SCALES.map((own) => Math.abs(Math.log(own / scale)));
    this.zoom = scale < 1 ? Math.round(Math.log2(scale)) : misses.indexOf(Math.min(...misses));
  }

  /** @param {bigint[]} rectangle */
  centreOn([x, y, width, height]) {
    [this.x, this.y] = [2n * x + width, 2n * y + height].map((twice) => twice << BigInt(POINT - 1));
  }

  /**
   * Whether all of a rectangle of cells is within this many pixels of the middle.
   * @param {bigint[]} rectangle
   * @param {number} across
   * @param {number} down
   */
  shows([x, y, width, height], across, down) {
    return [
      [x, y],
      [x + width, y],
      [x, y + height],
      [x + width, y + height],
    ].every(([x, y]) => {
      const [columns, rows] = this.samplesTo(x, y);
      const pixels = this.toPixels(columns, rows);
      return Math.abs(pixels[0]) <= across && Math.abs(pixels[1]) <= down;
    });
  }

  /**
   * @param {bigint[]} rectangle
   * @param {number} width Of the screen
   * @param {number} height
   * @param {number} closest The most zoom to use
   */
  fit(rectangle, width, height, closest = 8) {
    this.centreOn(rectangle);
    const digits = (rectangle[2] > rectangle[3] ? rectangle[2] : rectangle[3]).toString(2).length;
    this.zoom = Math.max(FARTHEST, Math.min(closest, 20 - digits));
    while (this.zoom > FARTHEST && !this.shows(rectangle, 0.47 * width, 0.47 * height)) this.zoom -= 1;
  }

  clone() {
    return Object.assign(new Camera(), this);
  }
}
