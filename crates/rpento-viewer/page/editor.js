// The tools: the pencil, the eraser and the selection.

import { asSentence, element, formatCount, isPressed, say } from "./dom.js";
import { exported } from "./files.js";
import { listenForGestures } from "./gestures.js";
import { ink } from "./ink.js";
import { note } from "./notices.js";

/** @import { Drag } from "./gestures.js" */

export const TOOLS = ["pan", "select", "draw", "erase"];

export const randomSeed = () => Math.floor(Math.random() * 2 ** 32);

export class Editor {
  /** Where the pointer is, in pixels from the middle, if it is over the board. @type {number[] | undefined} */
  #pointer;
  /** Whether the selection has been lifted by an edit or a paste. */
  #floats = false;
  /** The first corner of a selection that the keyboard is making. @type {bigint[] | undefined} */
  #anchor;
  /** The text that was copied last. */
  copied = "";
  /** Whether the clipboard may have something newer. To read it may need the user's leave, so it is read only then. */
  #mayBeOutdated = true;

  /**
   * @param {import("./player.js").Player} player
   * @param {import("./board.js").Board} board
   */
  constructor(player, board) {
    this.player = player;
    this.board = board;
    listenForGestures(board, {
      hasTool: () => !isPressed("pan"),
      press: (cell) => (isPressed("select") ? this.#grab(cell) : this.#startStroke(cell)),
      hover: (place) => {
        this.#pointer = place;
        this.showPlace();
      },
    });
    for (const type of ["blur", "copy", "cut"]) addEventListener(type, () => (this.#mayBeOutdated = true));
    board.canvas.addEventListener("focus", () => this.showCursor(board.canvas.matches(":focus-visible")));
    board.canvas.addEventListener("blur", () => this.showCursor(false));
    board.canvas.addEventListener("pointerdown", () => this.showCursor(false));
  }

  /** The cell under the pointer, or else the middle one. */
  get #cell() {
    const [right, down] = (!this.board.hasCursor && this.#pointer) || [0, 0];
    return this.board.camera.cellAt(right, down);
  }

  showPlace() {
    const [x, y] = this.#cell.map((place) => formatCount(place, 12));
    say("place", `x ${x}, y ${y}`);
  }

  /** Marks the middle cell, which is where the keyboard's tools work. @param {boolean} isForKeys */
  showCursor(isForKeys) {
    this.board.hasCursor = isForKeys && !isPressed("pan");
    if (this.#anchor && this.board.hasCursor) this.select(spanning(this.#anchor, this.#cell), this.#anchor);
    return this.board.redraw();
  }

  /** @param {string} tool */
  choose(tool) {
    TOOLS.forEach((id) => (element(id).ariaPressed = String(id === tool)));
    this.board.canvas.dataset.tool = tool;
    if (tool === "draw" || tool === "erase") this.select(undefined);
    this.board.canvas.focus({ preventScroll: true });
    this.#showBar();
    return this.showCursor(this.board.canvas.matches(":focus-visible"));
  }

  /**
   * @param {bigint[] | undefined} rectangle
   * @param {bigint[]} [anchor]
   */
  select(rectangle, anchor) {
    [this.board.selection, this.#anchor, this.#floats] = [rectangle, anchor, false];
    this.#showBar();
    return this.board.redraw();
  }

  selectAll() {
    this.choose("select");
    return this.select(this.board.state?.bounds?.map(BigInt));
  }

  #showBar() {
    const { selection } = this.board;
    element("selection").hidden = !selection && !isPressed("select");
    for (const button of element("selection").querySelectorAll("button")) {
      button.disabled = !selection && button.id !== "put";
    }
    const sides = selection?.slice(2).map((side) => formatCount(side, 6));
    say("selected", sides?.join(" × ") ?? "Drag to select");
  }

  /** Does what Enter does: draws on the middle cell, or starts or ends a selection there. */
  useAtCursor() {
    this.showCursor(true);
    if (!isPressed("select")) return this.#startStroke(this.#cell);
    const cell = this.#cell;
    return this.select(spanning(this.#anchor ?? cell, cell), this.#anchor ? undefined : cell);
  }

  /** Whether the arrow keys move the selection, rather than the view. */
  get isHolding() {
    return Boolean(this.board.selection) && !this.#anchor && isPressed("select");
  }

  /**
   * @param {bigint[]} cell
   * @returns {Drag | undefined}
   */
  #startStroke(cell) {
    if (this.board.camera.level > 0) return void note("Zoom in to draw");
    const state = isPressed("erase") ? 0 : ink();
    const draw = (/** @type {bigint[][]} */ cells, startsStroke = false) =>
      this.player.instead({ action: "draw", cells: cells.map((cell) => cell.map(String)), state, startsStroke });
    draw([cell], true);
    return draw;
  }

  /**
   * A drag from inside the selection moves it. Any other makes a new one.
   * @param {bigint[]} start
   * @returns {Drag}
   */
  #grab(start) {
    const held = this.board.selection;
    if (!held || start.some((at, axis) => at < held[axis] || at >= held[axis] + held[axis + 2])) {
      this.select(undefined);
      return (cells) => this.select(spanning(start, cells[cells.length - 1]));
    }
    // Moves are not queued up behind a slow one: each goes straight to where the pointer is by then.
    let [reached, wanted, isMoving, continues] = [start, start, false, false];
    return async (cells) => {
      wanted = cells[cells.length - 1];
      if (isMoving) return;
      isMoving = true;
      try {
        while (String(wanted) !== String(reached)) {
          const goal = wanted;
          await this.edit({ move: goal.map((at, axis) => String(at - reached[axis])) }, continues);
          [reached, continues] = [goal, true];
        }
      } catch (error) {
        note(asSentence(error));
      }
      isMoving = false;
    };
  }

  /** Each edit needs the rectangle that the one before it leaves. @type {Promise<unknown>} */
  #lastEdit = Promise.resolve();

  /** @param {() => Promise<import("./protocol.js").Result> | undefined} change */
  #float(change) {
    const done = this.#lastEdit.then(async () => {
      const result = await change();
      if (!result) return note("Select some cells first");
      this.select(result.state.selection?.map(BigInt));
      this.#floats = true;
    });
    this.#lastEdit = done.catch(() => {});
    return done;
  }

  /**
   * @param {string | object} edit As the session names it
   * @param {boolean} continues Whether it is undone together with the last one
   */
  edit(edit, continues = false) {
    return this.#float(() => {
      const selection = this.board.selection?.map(String);
      return selection && this.player.instead({ action: "edit", selection, floats: this.#floats, edit, continues });
    });
  }

  /** Pastes at the pointer. @param {string} text */
  paste(text) {
    const request = JSON.stringify([text, this.#cell.map(String)]);
    this.choose("select");
    this.player.interrupt();
    return this.#float(() => this.player.change("paste", request));
  }

  /** Pastes what was copied last. */
  async pasteCopied() {
    const text = (this.#mayBeOutdated && (await navigator.clipboard?.readText().catch(() => ""))) || this.copied;
    return text ? this.paste(text) : note("Copy some cells first, or press Ctrl+V");
  }

  /** Copies the selection as RLE, or with none, the whole pattern. */
  async copy(isForTheWhole = false) {
    await this.#lastEdit;
    const selection = isForTheWhole ? undefined : this.board.selection?.map(String);
    const text = new TextDecoder().decode(await exported(this.player, "rle", selection && [selection, this.#floats]));
    [this.copied, this.#mayBeOutdated] = [text, false];
    // A page that is not served over HTTPS has no clipboard, but can still paste what it has copied itself.
    const isShared = await navigator.clipboard?.writeText(text).then(
      () => true,
      () => false,
    );
    note(isShared ? "Copied as RLE" : "Copied, for this page only");
  }

  async cut() {
    // What is copied and what is deleted have to be one generation.
    await this.player.instead({ action: "stop" });
    if (this.board.selection) await this.copy();
    await this.edit("delete");
    return this.select(undefined);
  }
}

/**
 * The rectangle that has these two cells at its corners.
 * @param {bigint[]} a
 * @param {bigint[]} b
 */
function spanning(a, b) {
  const corner = a.map((at, axis) => (at < b[axis] ? at : b[axis]));
  return [...corner, ...corner.map((least, axis) => a[axis] + b[axis] - 2n * least + 1n)];
}
