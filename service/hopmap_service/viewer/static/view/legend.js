// The key to the colours. A category in it can be picked out on the map.

import { byId, element, fill } from "../dom.js";
import { shortlist } from "../lists.js";
import { SHADES } from "./coloring.js";
import { state, update, watch } from "./state.js";

const FIRST_KEYS = 14;

export function mountLegend() {
  const legend = byId("legend");
  watch(["only"], () => {
    for (const button of legend.querySelectorAll("button.key")) {
      button.ariaPressed = button.value === state.only;
    }
  });

  return ({ keys, ends, palette, greys, remark }) =>
    fill(
      legend,
      ends ? ramp(ends, palette) : shortlist("keys", keys, (some) => some.map(key), FIRST_KEYS),
      element(
        "div",
        { class: "remarks" },
        greys.map(({ color, text }) => element("p", { class: "key" }, swatch(color), text)),
        remark && element("p", { class: "muted" }, remark),
      ),
    );
}

const swatch = (background) => element("i", { class: "swatch", style: { background } });

function ramp(ends, palette) {
  const background = `linear-gradient(90deg, ${palette.slice(0, SHADES)})`;
  return element(
    "div",
    { class: "scale" },
    element("div", { class: "ramp", style: { background } }),
    element(
      "p",
      { class: "ends" },
      ends.map((text) => element("span", {}, text)),
    ),
  );
}

function key({ value, text, color }) {
  const onclick = () => update({ only: state.only === value ? null : value, selection: null });
  const pressed = String(value === state.only);
  return element(
    "button",
    { class: "key", value, title: text, "aria-pressed": pressed, onclick },
    swatch(color),
    element("span", {}, text),
  );
}
