// A pattern in the page's address. It stays there only while the board shows just that pattern.

import { exported } from "./files.js";
import { note } from "./notices.js";

/** @import { Player } from "./player.js" */
/** @import { State } from "./protocol.js" */

const PREFIX = "#rle=";

/** Longer addresses are cut short by some mail and chat programs. */
const LONGEST = 8000;

/** No two states of a session have the same. @param {State} state */
const keyOf = ({ origins, generation }) => `${origins} ${generation}`;

/**
 * The browser keeps the key beside the address, through a reload too. An address that has just been followed has none.
 * @param {string} address
 * @param {State} [state]
 */
const setAddress = (address, state) =>
  history.replaceState({ ...history.state, linked: state && keyOf(state) }, "", address);

/** @param {Player} player */
export async function copyLink(player) {
  const { state } = await player.instead({ action: "stop" });
  const text = new TextDecoder().decode(await exported(player, "rle"));
  // A forum would take a last `!` or a bracket for the end of the sentence around the link.
  const escaped = encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  const link = new URL(PREFIX + escaped, location.href).href;
  if (link.length > LONGEST) throw new Error("This pattern is too large for a link. Download it instead.");
  setAddress(link, state);
  await navigator.clipboard?.writeText(link);
  note(navigator.clipboard ? "Copied a link to this pattern" : "The address is now a link to this pattern");
}

export const hasLink = () => location.hash.startsWith(PREFIX);

/**
 * Loads the pattern in the address, if it has one. A link that has been followed before, and comes again by Back or a
 * reload, gives way to any `work` in hand.
 * @param {Player} player
 * @param {State | undefined} work
 */
export async function followLink(player, work) {
  if (work && history.state?.linked) return dropStaleLink(work);
  if (!hasLink()) return;
  const { hash, href } = location;
  setAddress(href.slice(0, -hash.length));
  setAddress(href, (await player.load(decoded(hash.slice(PREFIX.length)))).state);
}

/** @param {string} escaped */
function decoded(escaped) {
  try {
    return decodeURIComponent(escaped);
  } catch {
    throw new Error("The pattern in this link is damaged. Was the link cut short?");
  }
}

/** Takes the pattern out of the address once the board has moved on from it. @param {State} state */
export function dropStaleLink(state) {
  const linked = history.state?.linked;
  if (linked && linked !== keyOf(state)) setAddress(location.href.split("#")[0]);
}
