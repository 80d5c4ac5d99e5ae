// <rpento-view>: shows the pattern that is written inside it.

import { Board } from "./board.js";
import { asSentence, formatCount, make } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { commandFor } from "./keys.js";
import { Classroom } from "./lesson.js";
import { textOf } from "./markup.js";
import { Player } from "./player.js";
import { takeScript } from "./script.js";
import STYLES from "./styles.js";
import { connect } from "./transport.js";

/** A server that renders a page imports this too, and has no elements. */
const Base = globalThis.HTMLElement ?? class {};

/** All the elements share it. @type {CSSStyleSheet | undefined} */
let sheet;

export class RpentoView extends Base {
  static observedAttributes = ["rule", "theme", "lesson"];

  #frame = make("div", { className: "frame" });
  #canvas = make("canvas", { role: "img", ariaKeyShortcuts: "Plus - F", tabIndex: 0 });
  #status = make("output", { ariaLive: "off" });
  #message = make("p", { role: "alert", hidden: true });
  #playButton = button("Play", () => (this.#wantsToPlay ? this.pause() : this.play()));
  #bar = make(
    "div",
    { className: "row bar" },
    this.#playButton,
    button("Step", () => this.step()),
    button("Reset", () => this.reset()),
    button("Fit", () => this.#whenLoaded(() => this.#board.fit().redraw())),
  );

  /** Nothing is fetched until the first call, which comes when the element is first seen. */
  #connection = connect();
  #board = new Board(this.#canvas, this.#connection);
  #player = new Player(this.#connection, ({ state }) => this.#show(state));
  /** @type {Classroom | undefined} */
  #classroom;
  #script = takeScript("")[1];

  #sight = new IntersectionObserver((changes) => this.#see(changes[changes.length - 1].isIntersecting));
  #text = new MutationObserver(() => this.#goStale());
  #prefersDark = matchMedia("(prefers-color-scheme: dark)");
  /** The loading of the text, unless that has changed since. @type {Promise<void> | undefined} */
  #loading;
  #isInSight = false;
  #loads = 0;
  /** Whether it should play: as the reader or a program has said, and until then as the attribute or the script says. @type {boolean | undefined} */
  #wished;
  #autoplays = false;
  /** Whether the message is of a failure, which is out of date after the next command. A warning stays. */
  #hasFailed = false;

  constructor() {
    super();
    if (!sheet) (sheet = new CSSStyleSheet()).replaceSync(STYLES);
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [sheet];
    this.shadowRoot?.append(this.#frame);
    this.#playButton.className = "primary";
    // The wheel scrolls the page, unless the reader has clicked on the board.
    listenForGestures(this.#board, { takesTheWheel: (event) => event.ctrlKey || this.#canvas.matches(":focus") });
    this.#canvas.addEventListener("keydown", (event) => this.#press(event));
    new ResizeObserver(() => this.#isInSight && this.#loading && this.#update()).observe(this.#canvas);
  }

  connectedCallback() {
    // Its text may have changed while nobody was watching.
    this.#loading = undefined;
    this.#showTheme();
    this.#sight.observe(this);
    this.#text.observe(this, { childList: true, characterData: true, subtree: true });
    this.#prefersDark.addEventListener("change", this.#showTheme);
  }

  disconnectedCallback() {
    this.#sight.disconnect();
    this.#text.disconnect();
    this.#prefersDark.removeEventListener("change", this.#showTheme);
    this.#classroom?.pause();
    if (this.#board.state) this.#player.close().catch(() => {});
    [this.#isInSight, this.#loading] = [false, undefined];
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (name === "theme") this.#showTheme();
    else this.#goStale();
  }

  /** Plays whenever it is in sight. */
  play() {
    this.#wish(true);
  }

  pause() {
    this.#classroom?.pause();
    this.#wish(false);
  }

  step() {
    this.pause();
    const generations = String(this.#script.step ?? 1);
    return this.#whenLoaded(() =>
      this.#classroom ? this.#classroom.step() : this.#player.instead({ action: "advance", generations }),
    );
  }

  reset() {
    this.#loading = undefined;
    this.pause();
    return this.#whenLoaded(() => {});
  }

  get #wantsToPlay() {
    return this.#wished ?? this.#autoplays;
  }

  #labelThePlayButton() {
    this.#playButton.textContent = this.#wantsToPlay ? "Pause" : "Play";
  }

  /** @param {boolean} wantsToPlay */
  #wish(wantsToPlay) {
    this.#wished = wantsToPlay;
    if (this.#hasFailed) this.#say([]);
    if (!wantsToPlay) this.#player.cancel();
    this.#update();
  }

  /** @param {boolean} isInSight */
  #see(isInSight) {
    this.#isInSight = isInSight;
    if (!isInSight && this.#player.isPlaying) this.#player.cancel();
    this.#update();
  }

  #goStale() {
    this.#loading = undefined;
    this.#update();
  }

  #showTheme = () => {
    const isDark = this.hasAttribute("theme") ? this.getAttribute("theme") === "dark" : this.#prefersDark.matches;
    this.#frame.dataset.theme = isDark ? "dark" : "light";
    this.#update();
  };

  /** @param {KeyboardEvent} event */
  #press(event) {
    const board = this.#board;
    const move = (/** @type {number} */ right, /** @type {number} */ down) => board.camera.move(40 * right, 40 * down);
    /** @type {Record<string, () => unknown>} */
    const commands = {
      closer: () => board.zoom(1),
      farther: () => board.zoom(-1),
      fit: () => board.fit(),
      left: () => move(-1, 0),
      right: () => move(1, 0),
      up: () => move(0, -1),
      down: () => move(0, 1),
      play: () => this.#playButton.click(),
      step: () => this.step(),
      reset: () => this.reset(),
    };
    const command = commands[commandFor(event, this.#canvas) ?? ""];
    if (!command) return;
    event.preventDefault();
    board.catchUp();
    command();
    this.#update();
  }

  /** Draws, and plays if the reader wants that and can see it. */
  #update() {
    this.#labelThePlayButton();
    if (!this.#isInSight) return;
    this.#whenLoaded(async () => {
      await this.#board.redraw();
      if (!this.#wantsToPlay || !this.#isInSight || this.#player.isPlaying) return;
      if (!this.#classroom) return this.#player.play(this.#pace());
      // From here on, the lesson's own button says whether it is playing.
      this.#wished = false;
      this.#classroom.play();
    });
  }

  /** The attribute `speed`, if it makes sense. */
  get #speed() {
    const asked = Number(this.getAttribute("speed"));
    return asked > 0 && asked < Infinity ? asked : undefined;
  }

  /** Gives each step of one stretch of play. It lands exactly on the script's STOP and LOOP. */
  #pace() {
    const now = () => BigInt(this.#board.state?.generation ?? 0);
    const { stepsPerSecond, step = 1n, stop, loop, start } = this.#script;
    // Play that starts from the stop goes on past it.
    let isUnderWay = false;
    return () => {
      if (isUnderWay && now() === stop) return void this.pause();
      isUnderWay = true;
      const perSecond = this.#speed ?? (stepsPerSecond ?? 15) * Number(step);
      let generations = step * BigInt(Math.ceil(perSecond / Number(step) / 60));
      const milliseconds = (1000 * Number(generations)) / perSecond;
      for (const end of [stop, loop]) if (end && end > now() && end < now() + generations) generations = end - now();
      if (loop && now() >= loop) generations = (start && start < loop ? start : 0n) - now();
      return { generations, milliseconds };
    };
  }

  /** @param {import("./protocol.js").State} state */
  #show(state) {
    const [generation, population] = [state.generation, state.population].map((count) => formatCount(BigInt(count)));
    this.#status.textContent = `Generation ${generation} · population ${population}`;
    this.#canvas.ariaLabel = state.name ?? "A Life pattern";
    return this.#board.show(state, this.hasAttribute("follow") || this.#script.follow).redraw();
  }

  /**
   * @param {string[]} warnings
   * @param {unknown} [failure]
   */
  #say(warnings, failure) {
    this.#hasFailed = failure !== undefined;
    this.#message.textContent = (this.#hasFailed ? [failure] : warnings).map(asSentence).join(". ");
    this.#message.hidden = !this.#message.textContent;
  }

  /**
   * Does a job once the text has been loaded. A failure is shown in the element.
   * @param {() => unknown} job
   */
  async #whenLoaded(job) {
    if (this.#text.takeRecords().length > 0) this.#loading = undefined;
    const loading = (this.#loading ??= this.#load());
    try {
      await loading;
    } catch (error) {
      if (this.#loading !== loading) return;
      // The next command loads it again.
      [this.#loading, this.#status.textContent] = [undefined, ""];
      this.#fail(error);
      if (!this.#board.state) this.#message.append(button("Try again", () => this.#goStale()));
      return;
    }
    try {
      if (this.#loading === loading) await job();
    } catch (error) {
      this.#fail(error);
    }
  }

  /** @param {unknown} error */
  #fail(error) {
    // A wish to play ends here, and a wish to pause still holds after the next load.
    if (this.#wished) this.#wished = undefined;
    this.#autoplays = false;
    this.#labelThePlayButton();
    this.#say([], error);
  }

  async #load() {
    const mine = ++this.#loads;
    const [rule, algorithm] = [this.getAttribute("rule") || null, this.getAttribute("lesson")];
    const [text, script] = takeScript(textOf(this));
    this.#player.cancel();
    this.#classroom?.pause();
    [this.#script, this.#classroom] = [script, undefined];
    this.#say([]);
    if (!this.#board.state) this.#status.textContent = "Loading…";
    if (algorithm !== null) this.#frame.replaceChildren(this.#status, this.#message);
    else if (!this.#frame.contains(this.#bar)) this.#frame.replaceChildren(this.#canvas, this.#message, this.#bar);
    if (algorithm === null) this.#bar.append(this.#status);

    // If the engine cannot be had, this is what fails.
    if (!this.#board.state) await this.#player.fetch("state");
    const { state, warnings } = await this.#player.change("load-afresh", JSON.stringify([text, rule]));
    if (mine !== this.#loads) return;
    this.#say([...warnings, ...script.warnings]);
    if (script.start) await this.#player.instead({ action: "go", generation: String(script.start) });
    this.#board.aim(script.view);
    const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#autoplays = (this.hasAttribute("autoplay") || script.autoplay) && mayMove;
    this.#labelThePlayButton();
    if (algorithm === null) return this.#board.redraw();

    this.#status.remove();
    const classroom = new Classroom((rule) => this.#player.fetch("lesson", rule));
    Object.assign(classroom, { stepsPerSecond: () => this.#speed ?? 1, isWatched: () => this.#isInSight });
    await classroom.begin(state.rule, algorithm);
    if (mine !== this.#loads) return;
    this.#frame.replaceChildren(classroom.element, this.#message);
    this.#classroom = classroom;
  }
}

/**
 * @param {string} textContent
 * @param {() => unknown} onclick
 */
function button(textContent, onclick) {
  return make("button", { textContent, onclick });
}

if (globalThis.customElements && !customElements.get("rpento-view")) customElements.define("rpento-view", RpentoView);
