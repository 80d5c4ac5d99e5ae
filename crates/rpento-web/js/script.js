// The commands that a forum's posts give to LifeViewer, as in `[[ AUTOSTART ZOOM 8 GPS 10 STOP 90 ]]`.

/**
 * @typedef {object} Script
 * @property {boolean} autoplay
 * @property {boolean} follow
 * @property {{scale?: number, right?: number, down?: number}} view
 * @property {number} [stepsPerSecond]
 * @property {bigint} [step] The generations in each
 * @property {bigint} [start] The generation to show first
 * @property {bigint} [stop]
 * @property {bigint} [loop] The generation at which to go back to the start
 * @property {string[]} warnings
 */

/** A matrix is in double brackets too, but it does not start with a word, unless that is a boolean. */
const SCRIPT = /\[\[\s*(?!true\b|false\b)((?:[a-z]{4}|gps|[xyzt]\s+-?\d)(?:"[^"]*"|[^[\]"])*)\]\]/gi;

/** These are not read, and would change the cells. */
const EDITS = ["KILLGLIDERS", "PASTE", "RANDOMIZE", "RANDREVERSIBLE", "RANDSWAP"];

/**
 * Gives a pattern's `text` without its scripts, and what they say.
 * @param {string} text
 * @returns {[string, Script]}
 */
export function takeScript(text) {
  const all = Array.from(text.matchAll(SCRIPT), ([, inside]) => inside.replace(/"[^"]*"/g, " ")).join(" ");
  const words = all.toUpperCase().split(/\s+/);
  // What follows a waypoint or a point of interest is about another view.
  const end = words.findIndex((word, at) => word === "POI" || (word === "T" && words[at + 1] !== "0"));
  const opening = end < 0 ? words : words.slice(0, end);

  /** The number after the last of a command. It may be a fraction. */
  const number = (/** @type {string} */ command, among = opening) => {
    const [top, bottom = 1] =
      (among.includes(command) ? among[among.lastIndexOf(command) + 1] : "none")?.split("/") ?? [];
    const value = Number(top) / Number(bottom);
    return Math.abs(value) < 2 ** 53 && Math.abs(value) > 2 ** -53 ? value : undefined;
  };
  const count = (/** @type {string} */ command, among = words) => {
    const value = number(command, among) ?? 0;
    return value >= 1 ? BigInt(Math.floor(value)) : undefined;
  };
  const isOn = (/** @type {string} */ command, among = words) =>
    among.includes(command) && among[among.lastIndexOf(command) + 1] !== "OFF";

  const [zoom, rate] = [number("ZOOM") ?? number("Z"), number("GPS", words) ?? 0];
  const script = {
    autoplay: isOn("AUTOSTART"),
    follow: isOn("AUTOFIT", opening),
    view: { scale: zoom && zoom < 0 ? -1 / zoom : zoom, right: number("X"), down: number("Y") },
    stepsPerSecond: rate > 0 ? rate : undefined,
    step: count("STEP", opening),
    start: count("STARTFROM"),
    stop: count("STOP"),
    loop: count("LOOP"),
    warnings: EDITS.filter((edit) => words.includes(edit)).map(
      (edit) => `The command ${edit} is not read, so the cells may differ`,
    ),
  };
  return [text.replace(SCRIPT, ""), script];
}
