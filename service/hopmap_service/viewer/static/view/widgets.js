// Controls that each show and set one key of the state, and have that key as their id.

import { byId, element, fill } from "../dom.js";
import { state, update, watch } from "./state.js";

/** A radio button for each of `values`. */
export function choices(key, values, title) {
  const radios = values.map((value) =>
    element("input", { type: "radio", name: key, onchange: () => update({ [key]: value }) }),
  );
  fill(
    byId(key),
    radios.map((radio, at) => element("label", {}, radio, title(values[at]))),
  );
  watch([key], () => radios.forEach((radio, at) => (radio.checked = values[at] === state[key])));
}

/** An option for each of `values`. `along(value)` gives what else changes with a choice. */
export function menu(key, values, title, along = () => ({})) {
  const select = fill(
    byId(key),
    values.map((value) => new Option(title(value), value)),
  );
  select.onchange = () => {
    const value = values[select.selectedIndex];
    update({ ...along(value), [key]: value });
  };
  watch([key], () => (select.selectedIndex = values.indexOf(state[key])));
}

export function toggle(key) {
  const button = byId(key);
  button.onclick = () => update({ [key]: !state[key] });
  watch([key], () => (button.ariaPressed = state[key]));
  return button;
}
