// Small helpers for the page.

/**
 * The element with this id, which must be of this kind.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export const element = (id) => find(id, HTMLElement);

/**
 * Text never goes into the page by any other route than this, so a pattern's comments cannot become markup.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/** @param {bigint} count */
export function formatCount(count) {
  const digits = String(count);
  return digits.length <= 18 ? count.toLocaleString("en") : `${digits[0]}.${digits.slice(1, 5)}e${digits.length - 1}`;
}

/** @param {string} name A custom property of the theme. */
export const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/**
 * A canvas's context, cleared, at the screen's resolution but measured in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshContext(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}
