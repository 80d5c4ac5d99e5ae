// Patterns that leave the page as files.

import { make } from "./dom.js";
import { note } from "./notices.js";

/** @import { Player } from "./player.js" */

/**
 * @param {Player} player
 * @param {string} format
 * @param {[string[], boolean]} [selection] Its rectangle and whether it floats, if only that is wanted
 */
export const exported = (player, format, selection) =>
  player.inTurn(() => player.connection.call("export", JSON.stringify([format, selection ?? null])));

/**
 * @param {Player} player
 * @param {string} name
 * @param {string} format
 */
export async function download(player, name, format) {
  const href = URL.createObjectURL(new Blob([await exported(player, format)]));
  make("a", { href, download: `${name.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 60)}.${format}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const loss = await player.fetch("loss", format);
  if (loss) note(`Warning: ${loss}`);
}
