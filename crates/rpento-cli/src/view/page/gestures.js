// Mouse, pen and touch on the board.

/**
 * @typedef {object} Hands
 * @property {() => boolean} isDrawing Whether the main button draws rather than moves
 * @property {(cells: bigint[][], startsStroke: boolean) => void} draw
 * @property {() => void} moved
 */

/**
 * @param {import("./board.js").Board} board
 * @param {Hands} hands
 */
export function listenForGestures({ canvas, camera }, hands) {
  /** Each pointer that is down, in pixels from the middle. @type {Map<number, number[]>} */
  const pointers = new Map();
  let [isStroke, spread, wheel] = [false, 0, 0];

  /** @param {MouseEvent} event */
  const place = (event) => [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
  const distanceApart = () => {
    const [a, b = a] = pointers.values();
    return Math.hypot(a[0] - b[0], a[1] - b[1]);
  };

  /**
   * The cells on the way from one place to another, so that a quick stroke has no gaps.
   * @param {number[]} from
   * @param {number[]} to
   */
  function cellsBetween([fromX, fromY], [toX, toY]) {
    const steps = Math.ceil((2 * Math.hypot(toX - fromX, toY - fromY)) / camera.scale) + 1;
    return Array.from({ length: steps }, (_, step) =>
      camera.cellAt(toX + ((fromX - toX) * step) / steps, toY + ((fromY - toY) * step) / steps),
    );
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
    spread = distanceApart();
    isStroke = pointers.size === 1 && event.button === 0 && hands.isDrawing();
    if (isStroke) hands.draw(cellsBetween(place(event), place(event)), true);
  });

  canvas.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), place(event)];
    if (!from) return;
    pointers.set(event.pointerId, to);
    if (isStroke) return hands.draw(cellsBetween(from, to), false);
    camera.move((from[0] - to[0]) / pointers.size, (from[1] - to[1]) / pointers.size);
    const steps = spread && distanceApart() ? Math.trunc(2 * Math.log2(distanceApart() / spread)) : 0;
    if (steps) {
      const [a, b] = pointers.values();
      camera.zoomBy(steps, (a[0] + b[0]) / 2, (a[1] + b[1]) / 2);
      spread = distanceApart();
    }
    hands.moved();
  });

  for (const ending of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(ending, (event) => pointers.delete(event.pointerId));
  }

  canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A notch of a wheel is one step. A touchpad sends many small moves, and a pinch on one smaller still.
      wheel -= Math.max(-1, Math.min(1, event.deltaMode ? event.deltaY : event.deltaY / (event.ctrlKey ? 20 : 60)));
      const [right, down] = place(event);
      camera.zoomBy(Math.trunc(wheel), right, down);
      wheel %= 1;
      hands.moved();
    },
    { passive: false },
  );
}
