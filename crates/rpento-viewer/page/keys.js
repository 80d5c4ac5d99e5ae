// Which key does what, and who has the keys.

import { note } from "./notices.js";

/** Each key, and the command that it gives. @type {Record<string, string>} */
const PLAIN = {
  " ": "play",
  n: "step",
  b: "back",
  r: "reset",
  "[": "slower",
  "]": "faster",
  escape: "escape",
  f: "fit",
  t: "follow",
  h: "home",
  home: "home",
  j: "nearest",
  l: "labels",
  "+": "closer",
  "=": "closer",
  "-": "farther",
  m: "pan",
  s: "select",
  d: "draw",
  e: "erase",
  enter: "enter",
  o: "turn",
  x: "mirror-x",
  y: "mirror-y",
  "*": "fill",
  delete: "delete",
  backspace: "delete",
  arrowleft: "left",
  arrowright: "right",
  arrowup: "up",
  arrowdown: "down",
};

/** With Ctrl or Cmd. A paste comes as an event of its own. @type {Record<string, string>} */
const CHORDS = { z: "undo", y: "redo", a: "all", c: "copy-selection", x: "cut" };

/** These belong to a control that has been reached with Tab. */
const CONTROLS_KEYS = /^( |enter|home|arrow.*)$/;

/** @param {EventTarget | null} target */
export const takesText = (target) =>
  target instanceof Element && Boolean(target.closest("input:not([type=range], [type=checkbox]), textarea, dialog"));

/**
 * The name of the command that a key gives, unless it belongs to the control that has the focus.
 * @param {KeyboardEvent} event
 * @param {HTMLElement} board
 */
export function commandFor({ key: typed = "", target, ctrlKey, metaKey, altKey, shiftKey }, board) {
  const key = typed.toLowerCase();
  if (target instanceof Element && target.closest("dialog")) return undefined;
  if (takesText(target) || target instanceof HTMLSelectElement) return key === "escape" ? "cancel" : undefined;
  if (altKey) return undefined;
  if (ctrlKey || metaKey) {
    if (key === "c" && !getSelection()?.isCollapsed) return undefined;
    return key === "z" && shiftKey ? "redo" : CHORDS[key];
  }
  return CONTROLS_KEYS.test(key) && target !== board && target !== document.body ? undefined : PLAIN[key];
}

/**
 * A control that was used with a pointer gives the keys back to the board. One that was reached with Tab keeps them.
 * @param {HTMLElement} board
 */
export function returnKeysTo(board) {
  let wasPointer = false;
  addEventListener("pointerdown", () => (wasPointer = true), true);
  addEventListener("keydown", () => (wasPointer = false), true);
  /** @param {Event} event */
  const giveBack = ({ type, target }) => {
    const controls = type === "click" ? "button, summary, [type=range]" : "select, [type=range], [type=checkbox]";
    if (wasPointer && target instanceof Element && target.closest(controls) && !target.closest("dialog")) {
      board.focus({ preventScroll: true });
    }
  };
  addEventListener("click", giveBack);
  addEventListener("change", giveBack);
}

/**
 * Calls `choose` with what is picked from a list, which then goes back to its heading. So it never names what is no longer
 * there, and can give one thing twice.
 * @param {HTMLSelectElement} list
 * @param {(value: string, event: Event) => void} choose
 */
export function listenForChoices(list, choose) {
  // A closed list changes at each arrow or letter. That only moves along it, and Enter picks.
  let isMoving = false;
  /** @param {Event} event */
  function pick(event) {
    const { value } = list;
    list.value = "";
    if (value) choose(value, event);
  }
  list.addEventListener("keydown", (event) => {
    const opensTheList = event.altKey || [" ", "Enter", "F4"].includes(event.key);
    isMoving = !opensTheList;
    if (event.key === "Enter") pick(event);
  });
  for (const ending of ["keyup", "pointerdown", "blur"]) list.addEventListener(ending, () => (isMoving = false));
  list.addEventListener("change", (event) => (isMoving ? note("Press Enter to pick it") : pick(event)));
  list.addEventListener("blur", () => (list.value = ""));
}
