// The list of states that the pencil can draw.

import { find, say } from "./dom.js";

const list = find("ink", HTMLSelectElement);

/** The state that is chosen. */
export const ink = () => Number(list.value) || 1;

/** @param {[string, number[]][]} states The name and the colour of each */
export function showStates(states) {
  const chosen = ink() < states.length ? ink() : 1;
  const options = states.map(([name, [red, green, blue]], state) => {
    const option = new Option(name ? `${state}: ${name}` : `State ${state}`, String(state), false, state === chosen);
    option.style.background = `rgb(${red} ${green} ${blue})`;
    option.style.color = 3 * red + 6 * green + blue > 1300 ? "#000" : "#fff";
    return option;
  });
  list.replaceChildren(...options.slice(1));
  list.hidden = states.length === 2;
  showChoice();
}

/** The closed list has room only for the colour, so the name goes under the board. */
function showChoice() {
  const [{ style, text }] = list.selectedOptions;
  list.style.background = style.background;
  say("ink-name", list.hidden ? "" : `Pencil ${text.toLowerCase()}`);
}

list.addEventListener("change", showChoice);
