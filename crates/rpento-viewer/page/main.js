// The controls, and what each one does.

import { Board } from "./board.js";
import { asSentence, element, find, formatCount, isPressed, say, valueOf } from "./dom.js";
import { Editor, TOOLS, randomSeed } from "./editor.js";
import { download } from "./files.js";
import { showStates } from "./ink.js";
import { Keeper } from "./keeper.js";
import { commandFor, listenForChoices, returnKeysTo, takesText } from "./keys.js";
import { Classroom } from "./lesson.js";
import { copyLink, dropStaleLink, followLink, hasLink } from "./link.js";
import { complain, note, showProgress } from "./notices.js";
import { onceItWorks } from "./once.js";
import { Panel, narrow } from "./panel.js";
import { Player } from "./player.js";
import { IS_STATIC, connect } from "./transport.js";

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});

/** A browser may refuse all storage, and then the theme lasts only as long as the page. @param {string} [choice] */
function rememberedTheme(choice) {
  try {
    if (choice) localStorage.setItem("rpento-theme", choice);
    return localStorage.getItem("rpento-theme");
  } catch {
    return choice;
  }
}

const root = document.documentElement.dataset;
root.theme = rememberedTheme() ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

const connection = connect();
const [board, panel] = [new Board(find("board", HTMLCanvasElement), connection), new Panel()];
board.covered = 80;
/** @type {Player} */
const player = new Player(connection, async (result) => {
  const { state, warnings } = result;
  if (hasStarted) await keep(state);
  if (state.rule !== board.state?.rule) await listStates();
  if (state.story !== board.state?.story) editor.select(undefined);
  if (warnings.length > 0) note(warnings.map(asSentence).join(". "));
  panel.show(result);
  return board.show(state, isPressed("follow")).redraw();
});
const keeper = IS_STATIC ? new Keeper(player) : undefined;
const editor = new Editor(player, board);
const classroom = new Classroom((rule) => player.fetch("lesson", rule));
const speed = find("speed", HTMLInputElement);
const [builtin, stamp] = [find("builtin", HTMLSelectElement), find("stamp", HTMLSelectElement)];

/** @param {import("./protocol.js").State} state */
function keep(state) {
  dropStaleLink(state);
  return keeper?.keep(state);
}

const listStates = async () => showStates(await player.fetch("states", root.theme));

player.onPlayOrPause = () => {
  const hasPaused = element("play").textContent === "Pause" && !player.isPlaying;
  say("play", player.isPlaying ? "Pause" : "Play");
  if (hasPaused && board.state) keep(board.state);
};
board.onDrawn = ({ isBlank, whyNoLabels }) => {
  const { level, scale } = board.camera;
  say("scale", level ? `A pixel is 2^${level} cells` : `A cell is ${scale} px`);
  say("no-labels", asSentence(whyNoLabels));
  element("lost").hidden = !isBlank || !board.state?.bounds;
  editor.showPlace();
};

const firstGeneration = () => board.state?.origins[0][0] ?? "0";
const isDoubling = () => speed.value === speed.max;

function pace() {
  if (isDoubling()) {
    return { generations: BigInt(board.state?.generation ?? 0) - BigInt(firstGeneration()) || 1n, milliseconds: 100 };
  }
  const doublings = speed.valueAsNumber;
  return { generations: 1n << BigInt(Math.max(0, doublings)), milliseconds: 1000 / 60 / 2 ** Math.min(0, doublings) };
}

function changeSpeed(steps = 0) {
  speed.valueAsNumber += steps;
  const { generations, milliseconds } = pace();
  const text =
    speed.valueAsNumber < 0 ? `${Math.round(1000 / milliseconds)} a second` : `${formatCount(generations)} a frame`;
  say("pace", (speed.ariaValueText = isDoubling() ? "doubling" : text));
}

/** Does something that may leave the cells far from where they were, and then finds them. @param {object} action */
async function jump(action) {
  const before = board.state?.generation;
  const { state } = await player.instead(action);
  editor.select(undefined);
  if (state.generation !== before) await board.rescue().redraw();
}

/**
 * @param {number} columns
 * @param {number} rows
 * @param {Event} event
 */
function arrow(columns, rows, event) {
  const isFar = event instanceof KeyboardEvent && event.shiftKey;
  const samples = isPressed("pan") || isFar ? Math.ceil(80 / board.camera.scale) : 1;
  if (editor.isHolding) {
    return editor.edit({
      move: [columns, rows].map((by) => String(BigInt(by * samples) << BigInt(board.camera.level))),
    });
  }
  const [right, down] = board.camera.toPixels(columns * samples, rows * samples);
  board.camera.move(right, down);
  return editor.showCursor(true);
}

/** @param {string} id Of a button that stays down */
function toggle(id) {
  element(id).ariaPressed = String(!isPressed(id));
  return isPressed(id);
}

async function goToNearest() {
  const cell = await player.fetch("nearest", board.camera.cellAt(0, 0).map(String));
  return cell ? board.lookAt(cell.map(BigInt)).redraw() : note("There are no live cells");
}

/** @param {"identify" | "lifespan"} topic */
const ask = async (topic) => panel.answer(await player.ask(topic));

/** Each is given by the button that has its name as an id or a `data-command`, or by a key. @type {Record<string, (event: Event) => unknown>} */
const COMMANDS = {
  play: () => (player.isPlaying ? player.cancel() : player.play(pace)),
  step: () => player.instead({ action: "advance", generations: String(pace().generations) }),
  back() {
    const { generations } = pace();
    return player.instead({
      action: "advance",
      generations: String(isDoubling() ? -(generations + 1n) / 2n : -generations),
    });
  },
  async reset() {
    await jump({ action: "go", generation: firstGeneration() });
    panel.startAgain();
  },
  slower: () => changeSpeed(-1),
  faster: () => changeSpeed(1),
  cancel: () => player.cancel(),
  escape: () => (player.isPlaying || !element("busy").hidden ? player.cancel() : editor.select(undefined)),

  closer: () => board.zoom(1).redraw(),
  farther: () => board.zoom(-1).redraw(),
  fit: () => board.fit().redraw(),
  follow: () => toggle("follow") && board.follow().redraw(),
  home: () => board.goHome().redraw(),
  nearest: goToNearest,
  labels() {
    board.hasLabels = toggle("labels");
    return board.redraw();
  },
  left: (event) => arrow(-1, 0, event),
  right: (event) => arrow(1, 0, event),
  up: (event) => arrow(0, -1, event),
  down: (event) => arrow(0, 1, event),

  ...Object.fromEntries(TOOLS.map((tool) => [tool, () => editor.choose(tool)])),
  enter: () => isPressed("pan") || editor.useAtCursor(),
  all: () => editor.selectAll(),
  cut: () => editor.cut(),
  "copy-selection": () => editor.copy(),
  put: () => editor.pasteCopied(),
  turn: () => editor.edit("turn"),
  "mirror-x": () => editor.edit("mirrorX"),
  "mirror-y": () => editor.edit("mirrorY"),
  fill: () => editor.edit({ fill: randomSeed() }),
  delete: () => editor.edit("delete"),
  undo: () => jump({ action: "undo" }),
  redo: () => jump({ action: "redo" }),
  clear: () => player.instead({ action: "clear" }),
  unbound: () => player.instead({ action: "grid", grid: ":P0,0" }),

  identify: () => ask("identify"),
  lifespan: () => ask("lifespan"),
  async lesson() {
    const { state } = await player.instead({ action: "stop" });
    await classroom.begin(state.rule);
    find("classroom", HTMLDialogElement).showModal();
    element("lesson-next").focus();
  },
  open: () => element("file").click(),
  copy: () => editor.copy(true),
  link: () => copyLink(player),
  download: () => download(player, board.state?.name ?? "pattern", valueOf("format")),
  theme() {
    root.theme = root.theme === "light" ? "dark" : "light";
    rememberedTheme(root.theme);
    panel.chart.draw();
    return Promise.all([board.redraw(), listStates()]);
  },
  force: () => player.change("force", ""),
  dismiss: () => {},
  retry: () => {},
};

/** @type {Record<string, () => Promise<unknown>>} */
const FORMS = {
  go: () => jump({ action: "go", generation: valueOf("target") }),
  paste: () => player.load(valueOf("text")),
  soup() {
    const wraps = find("wraps", HTMLInputElement).checked;
    return player.instead({ action: "soup", side: Number(valueOf("side")), seed: randomSeed(), wraps });
  },
  "change-rule": () => player.instead({ action: "rule", rule: valueOf("new-rule") }),
  async grid() {
    if (valueOf("edges") === "other") throw new Error("Give this grid after the rule, as in B3/S23:K40*,30");
    const grid = valueOf("edges") ? `:${valueOf("edges")}${valueOf("width")},${valueOf("height")}` : ":P0,0";
    await player.instead({ action: "grid", grid });
    return board.fit().redraw();
  },
};

/** The form of the last command, if that was refused. Its fields can be mended, until another command is given. @type {unknown} */
let refusedForm;

/**
 * Does what the user asked for in place of what the browser would. The last messages are then out of date.
 * @param {Event} event
 * @param {((event: Event) => unknown) | undefined} command
 */
async function obey(event, command) {
  if (!command) return;
  event.preventDefault();
  element("error").hidden = element("note").hidden = true;
  const form = event.type === "submit" ? event.target : undefined;
  const hasStaleFields = refusedForm && refusedForm !== form;
  refusedForm = undefined;
  try {
    if (!hasStarted) await start();
    // The command reads its own fields first.
    const done = command(event);
    if (hasStaleFields) panel.showSetting();
    await done;
  } catch (error) {
    refusedForm = form;
    complain(error);
  }
}

/**
 * Text goes in at the pointer while the user is editing. At other times it is a new pattern, as a file always is.
 * @param {DataTransfer | null} data
 */
function receive(data) {
  const [file, text] = [data?.files[0], data?.getData("text") ?? ""];
  const isOwn = editor.copied !== "" && text.replaceAll("\r", "") === editor.copied;
  return !file && (isOwn || !isPressed("pan")) ? editor.paste(text) : player.load(file ?? text);
}

/** Does a command, and leaves the keys with the board. @param {() => unknown} command */
const thenBoard = (command) => () => {
  board.canvas.focus({ preventScroll: true });
  return command();
};

returnKeysTo(board.canvas);
addEventListener("keydown", (event) => obey(event, COMMANDS[commandFor(event, board.canvas) ?? ""]));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) =>
  obey(event, () => player.load(event.dataTransfer?.files[0] ?? event.dataTransfer?.getData("text") ?? "")),
);
addEventListener("paste", (event) => takesText(event.target) || obey(event, () => receive(event.clipboardData)));
for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", (event) => obey(event, COMMANDS[button.dataset.command ?? button.id]));
}
for (const [id, command] of Object.entries(FORMS)) {
  element(id).addEventListener("submit", (event) => obey(event, thenBoard(command)));
}
speed.addEventListener("input", () => changeSpeed());
listenForChoices(builtin, (name, event) =>
  obey(
    event,
    thenBoard(() => player.load(name)),
  ),
);
listenForChoices(stamp, (name, event) => obey(event, () => editor.paste(name)));
// A size means nothing on the infinite plane, so whoever types one wants edges.
for (const id of ["width", "height"]) {
  element(id).addEventListener("input", () => (find("edges", HTMLSelectElement).value ||= "P"));
}
const picker = find("file", HTMLInputElement);
picker.addEventListener("change", (event) =>
  obey(event, () => player.load(picker.files?.[0] ?? "").finally(() => (picker.value = ""))),
);
narrow.addEventListener("change", () => panel.showCounts());
new ResizeObserver(() => {
  panel.chart.draw();
  board.redraw();
}).observe(board.canvas);

addEventListener("hashchange", (event) => obey(event, () => followLink(player, board.state)));
element("classroom").addEventListener("close", () => classroom.pause());

let hasStarted = false;

/** Fetches the engine and shows the first pattern. If that fails, each command tries it again. */
const start = onceItWorks(async () => {
  element("loading").hidden = false;
  try {
    /** @type {{patterns: string[], rules: string[][]}} */
    const { patterns, rules } = await player.fetch("choices");
    const isRestored = await keeper?.restore().catch(complain);
    const isBlank = IS_STATIC && !isRestored && !hasLink();
    await (isBlank ? player.load("r-pentomino") : player.instead({ action: "stop" }));
    await followLink(player, IS_STATIC && !isRestored ? undefined : board.state).catch(complain);
    if (board.state) await keep(board.state);
    for (const list of [builtin, stamp]) list.append(...patterns.map((name) => new Option(name)));
    element("rules").append(...rules.map(([name, rule]) => new Option(name, rule)));
    [hasStarted, player.onProgress] = [true, showProgress];
    // A screen reader waits for the panel to stop changing. During play it never would.
    player.onBusy = (isBusy) => (element("panel").ariaBusy = String(isBusy && !player.isPlaying));
  } finally {
    [element("loading").hidden, element("retry").hidden] = [true, hasStarted];
  }
});

changeSpeed();
element("link").hidden = !IS_STATIC;
element("lesson-title").after(classroom.element);
start().catch(complain);
