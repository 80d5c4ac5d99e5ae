// Keeps a tab's work through a reload, where no server does. The browser gives each tab a store of its own.

import { note } from "./notices.js";

/** @import { Player } from "./player.js" */
/** @import { State } from "./protocol.js" */

const KEY = "rpento-work";

/** A pattern of up to this many cells is stored before it is shown, so that nothing that was seen can be lost. */
const FEW_CELLS = 100_000;

/** The least time between two saves during play. */
const MILLISECONDS_IN_PLAY = 1000;

export class Keeper {
  #isSaved = true;
  /** The story of a pattern that could not be stored, and is not tried again. @type {number | undefined} */
  #tooLarge;
  #lastSave = { end: 0, milliseconds: 0 };
  #timer = 0;

  /** @param {Player} player */
  constructor(player) {
    this.player = player;
    addEventListener("beforeunload", (event) => this.#isSaved || event.preventDefault());
  }

  /** Takes up what the tab had, and says whether there was anything. */
  async restore() {
    let work;
    try {
      work = sessionStorage.getItem(KEY);
    } catch {
      // A browser may refuse all storage.
    }
    return Boolean(work && (await this.player.change("restore", work)));
  }

  /** Stores the session now or soon. Until it has, the browser asks before it leaves the page. @param {State} state */
  async keep(state) {
    const { isPlaying } = this.player;
    if (!isPlaying) this.#isSaved = !state.canUndo;
    clearTimeout(this.#timer);
    if (state.story === this.#tooLarge && Number(state.population) > FEW_CELLS) return;
    if (!isPlaying && Number(state.population) <= FEW_CELLS) return this.#save(state);
    // Saving takes at most a tenth of the time.
    const rest = Math.max(10 * this.#lastSave.milliseconds, isPlaying ? MILLISECONDS_IN_PLAY : 0);
    this.#timer = window.setTimeout(() => this.#save(state), this.#lastSave.end + rest - performance.now());
  }

  /** @param {State} state */
  async #save(state) {
    const start = performance.now();
    try {
      sessionStorage.setItem(KEY, new TextDecoder().decode(await this.player.connection.call("save")));
      [this.#isSaved, this.#tooLarge] = [true, undefined];
    } catch {
      if (!this.#isSaved && this.#tooLarge !== state.story) note("The browser cannot keep this through a reload");
      this.#tooLarge = state.story;
    }
    this.#lastSave = { end: performance.now(), milliseconds: performance.now() - start };
  }
}
