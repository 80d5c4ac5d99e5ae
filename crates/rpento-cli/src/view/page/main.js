// The controls, and what each one does.

import { Board } from "./board.js";
import { Chart } from "./chart.js";
import { element, find, formatCount, say } from "./dom.js";
import { listenForGestures } from "./gestures.js";
import { teach } from "./lesson.js";
import { call, fetchState, inTurn } from "./server.js";

const [board, chart] = [new Board(), new Chart()];
const speed = find("speed", HTMLInputElement);
const TOOLS = ["pan", "draw", "erase"];

/** Each time that play starts it is a new object, so that an old loop can tell that it is over. @type {object | null} */
let playing = null;
let [callsWaiting, isCancelling, noteTimer] = [0, false, 0];

/** @param {string} id */
const isPressed = (id) => element(id).ariaPressed === "true";
/** @param {string} id */
const valueOf = (id) => /** @type {HTMLInputElement} */ (element(id)).value;
/** @param {number} milliseconds */
const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

/** @param {string} text */
function note(text) {
  say("note", text);
  element("note").hidden = text === "";
  clearTimeout(noteTimer);
  noteTimer = window.setTimeout(() => (element("note").hidden = true), 4000);
}

/** @param {unknown} error */
function complain(error) {
  pause();
  const text = error instanceof Error ? error.message : String(error);
  say(
    "error-text",
    text.replace(/^[a-z]+ /, (word) => (word === "rpento " ? word : word[0].toUpperCase() + word.slice(1))),
  );
  element("error").hidden = false;
}

/**
 * @param {import("./server.js").State} state
 * @param {boolean} isNew Whether it has nothing to do with the last
 */
function show(state, isNew) {
  const old = board.state;
  [board.state, board.camera.isHexagonal] = [state, state.isHexagonal];
  say("generation", formatCount(BigInt(state.generation)));
  say("population", formatCount(BigInt(state.population)));
  say("rule", state.rule);
  say("name", state.name ?? "Pattern");
  say("comments", state.comments.join("\n"));
  [element("generation").title, element("population").title] = [state.generation, state.population];
  [element("comments").hidden, element("ink").hidden] = [state.comments.length === 0, state.states === 2];
  find("ink", HTMLInputElement).max = String(state.states - 1);
  find("undo", HTMLButtonElement).disabled = !state.canUndo;
  if (state.rule !== old?.rule) find("new-rule", HTMLInputElement).value = state.rule;
  if (isNew) {
    chart.clear();
    board.fit();
    element("answer").hidden = true;
  } else if (isPressed("follow")) {
    board.follow();
  }
  chart.add(BigInt(state.generation), BigInt(state.population));
  return board.redraw();
}

/**
 * Makes a call and shows its result. If it takes a while, it shows progress and can be cancelled.
 * @param {"act" | "load"} path
 * @param {BodyInit} body
 */
async function change(path, body, isNew = false) {
  const watcher = setInterval(async () => {
    if (isCancelling) await call("cancel");
    const { reached } = await fetchState();
    say("progress", reached ? `Working: generation ${formatCount(BigInt(reached))}` : "Working");
    element("busy").hidden = callsWaiting === 0;
  }, 300);
  callsWaiting += 1;
  try {
    const { state, answer } = await inTurn(path, body);
    await show(state, isNew);
    return answer;
  } finally {
    clearInterval(watcher);
    callsWaiting -= 1;
    if (callsWaiting === 0) [element("busy").hidden, isCancelling] = [true, false];
  }
}

/** @param {object} action */
const act = (action, isNew = false) => change("act", JSON.stringify(action), isNew);

function pause() {
  playing = null;
  say("play", "Play");
}

/** Pauses, and gives up whatever is being computed. */
async function cancel() {
  pause();
  isCancelling = callsWaiting > 0;
  if (isCancelling) await call("cancel");
}

/**
 * Pauses, and then acts. It does not wait for a long computation.
 * @param {object} action
 */
async function instead(action, isNew = false) {
  if (playing || !element("busy").hidden) await cancel();
  isCancelling = false;
  return act(action, isNew);
}

/** @param {Blob | string} file */
async function load(file) {
  await cancel();
  isCancelling = false;
  note(((await change("load", file, true)) ?? []).join(". "));
}

const isDoubling = () => speed.value === speed.max;
const stepSize = () =>
  isDoubling()
    ? BigInt(board.state?.generation ?? 0) - BigInt(board.state?.firstGeneration ?? 0) || 1n
    : 1n << BigInt(Math.max(0, speed.valueAsNumber));

function showSpeed() {
  const pace =
    speed.valueAsNumber < 0
      ? `${Math.round(60 * 2 ** speed.valueAsNumber)} a second`
      : `${formatCount(stepSize())} a frame`;
  say("pace", (speed.ariaValueText = isDoubling() ? "doubling" : pace));
}

async function play() {
  const mine = (playing = {});
  say("play", "Pause");
  while (playing === mine) {
    const interval = isDoubling() ? 100 : 1000 / 60 / 2 ** Math.min(0, speed.valueAsNumber);
    await Promise.all([act({ action: "advance", generations: String(stepSize()) }), sleep(interval - 1)]);
  }
}

/** @param {string} tool */
function choose(tool) {
  TOOLS.forEach((id) => (element(id).ariaPressed = String(id === tool)));
  board.canvas.classList.toggle("drawing", tool !== "pan");
  if (tool !== "pan") board.canvas.focus();
  return updateCursor();
}

function updateCursor() {
  board.hasCursor = !isPressed("pan") && board.canvas.matches(":focus-visible");
  return board.redraw();
}

/**
 * @param {bigint[][]} cells
 * @param {boolean} startsStroke
 */
async function draw(cells, startsStroke) {
  if (board.camera.level > 0) return note("Zoom in to draw");
  const state = isPressed("erase") ? 0 : Math.max(1, Math.min(255, Math.floor(Number(valueOf("ink"))) || 1));
  await instead({ action: "draw", cells: cells.map((cell) => cell.map(String)), state, startsStroke });
}

/** @param {"identify" | "lifespan"} action */
async function ask(action) {
  const answer = await instead({ action });
  say("answer", answer ? `Counting from generation ${element("generation").textContent}:\n\n${answer}` : "");
  element("answer").hidden = !answer;
}

/** @param {number} steps */
function zoom(steps) {
  board.camera.zoomBy(steps);
  return board.redraw();
}

/** @param {boolean} isDark */
function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  chart.draw();
}

/** @type {Record<string, () => unknown>} */
const BUTTONS = {
  ...Object.fromEntries(TOOLS.map((tool) => [tool, () => choose(tool)])),
  play: () => (playing ? cancel() : play()),
  step: () => instead({ action: "advance", generations: String(stepSize()) }),
  back: () => instead({ action: "advance", generations: String(isDoubling() ? -(stepSize() + 1n) / 2n : -stepSize()) }),
  reset: () => instead({ action: "go", generation: board.state?.firstGeneration }),
  undo: () => instead({ action: "undo" }),
  clear: () => instead({ action: "clear" }, true),
  cancel,
  closer: () => zoom(1),
  farther: () => zoom(-1),
  fit() {
    board.fit();
    return board.redraw();
  },
  follow() {
    element("follow").ariaPressed = String(!isPressed("follow"));
    if (isPressed("follow")) board.follow();
    return board.redraw();
  },
  theme() {
    setTheme(document.documentElement.dataset.theme === "light");
    return board.redraw();
  },
  dismiss: () => {},
  identify: () => ask("identify"),
  lifespan: () => ask("lifespan"),
  lesson: async () => teach(await instead({ action: "lesson" })),
  open: () => element("file").click(),
  async copy() {
    await navigator.clipboard.writeText(await (await call("export", "rle")).text());
    note("Copied as RLE");
  },
  async download() {
    const href = URL.createObjectURL(await (await call("export", valueOf("format"))).blob());
    const download = `${(board.state?.name ?? "pattern").replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.${valueOf("format")}`;
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    if (board.state?.hasOwnRuleFile && valueOf("format") !== "rle") note("Only RLE holds this rule's definition");
  },
};

/** @type {Record<string, () => unknown>} */
const FORMS = {
  go: () => instead({ action: "go", generation: valueOf("target") }),
  paste: () => load(valueOf("text")),
  soup: () =>
    instead(
      {
        action: "soup",
        side: Number(valueOf("side")),
        seed: Math.floor(Math.random() * 2 ** 32),
        wraps: find("wraps", HTMLInputElement).checked,
      },
      true,
    ),
  async "change-rule"() {
    const warnings = await instead({ action: "rule", rule: valueOf("new-rule") });
    if (warnings) note(warnings);
  },
};

/** @type {Record<string, string>} */
const SHORTCUTS = {
  " ": "play",
  n: "step",
  b: "back",
  r: "reset",
  f: "fit",
  t: "follow",
  m: "pan",
  d: "draw",
  e: "erase",
  "+": "closer",
  "=": "closer",
  "-": "farther",
  escape: "cancel",
};
/** @type {Record<string, number[]>} */
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, -1], arrowdown: [0, 1] };

/**
 * What a key does, unless it belongs to the control that has the focus.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function commandFor({ key: typed, target, ctrlKey, metaKey, altKey, shiftKey }) {
  const [key, isOnBoard] = [typed.toLowerCase(), target === board.canvas || target === document.body];
  if (target instanceof Element && target.closest("input, select, textarea, dialog"))
    return key === "escape" && callsWaiting ? cancel : undefined;
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey ? BUTTONS.undo : undefined;
  if (key === "enter" && isOnBoard && !isPressed("pan")) return () => draw([board.camera.cellAt(0, 0)], true);
  if (key in ARROWS && isOnBoard) {
    return () => {
      const samples = isPressed("pan") || shiftKey ? Math.ceil(80 / board.camera.scale) : 1;
      const [right, down] = board.camera.toPixels(ARROWS[key][0] * samples, ARROWS[key][1] * samples);
      board.camera.move(right, down);
      return updateCursor();
    };
  }
  if (key === "[" || key === "]") {
    return () => {
      speed.valueAsNumber += key === "[" ? -1 : 1;
      showSpeed();
    };
  }
  return key === " " && !isOnBoard ? undefined : BUTTONS[SHORTCUTS[key]];
}

/**
 * Does what the user asked for in place of what the browser would. The last error is then out of date.
 * @param {Event} event
 * @param {(() => unknown) | undefined} command
 */
function obey(event, command) {
  if (!command) return;
  event.preventDefault();
  element("error").hidden = true;
  command();
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  complain(event.reason);
});
addEventListener("keydown", (event) => obey(event, commandFor(event)));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) =>
  obey(event, () => load(event.dataTransfer?.files[0] ?? event.dataTransfer?.getData("text") ?? "")),
);
addEventListener("paste", (event) => {
  const isForAField = event.target instanceof Element && event.target.closest("input, textarea");
  if (!isForAField)
    obey(event, () => load(event.clipboardData?.files[0] ?? event.clipboardData?.getData("text") ?? ""));
});
Object.entries(BUTTONS).forEach(([id, command]) =>
  element(id).addEventListener("click", (event) => obey(event, command)),
);
Object.entries(FORMS).forEach(([id, command]) =>
  element(id).addEventListener("submit", (event) => obey(event, command)),
);
speed.addEventListener("input", showSpeed);
board.canvas.addEventListener("focus", updateCursor);
board.canvas.addEventListener("blur", updateCursor);
listenForGestures(board, { isDrawing: () => !isPressed("pan"), draw, moved: () => board.redraw() });

const [builtin, file] = [find("builtin", HTMLSelectElement), find("file", HTMLInputElement)];
builtin.addEventListener("change", (event) =>
  obey(event, () => builtin.value && instead({ action: "builtin", name: builtin.value }, true)),
);
file.addEventListener("change", (event) =>
  obey(event, () => load(file.files?.[0] ?? "").finally(() => (file.value = ""))),
);

setTheme(matchMedia("(prefers-color-scheme: dark)").matches);
showSpeed();
new ResizeObserver(() => {
  chart.draw();
  board.redraw();
}).observe(board.canvas);
// A page that was closed may have left a computation running.
call("cancel").then(async () => {
  /** @type {{patterns: string[], rules: string[][]}} */
  const { patterns, rules } = await act({ action: "choices" }, true);
  builtin.append(...patterns.map((name) => new Option(name)));
  element("rules").append(...rules.map(([name, rule]) => new Option(name, rule)));
});
