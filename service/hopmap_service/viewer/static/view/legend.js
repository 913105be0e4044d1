// The key to the colours. A category in it can be picked out on the map.

import { byId, element, fill } from "../dom.js";
import { rounded } from "../words.js";
import { PALETTE, RAMP, UNKNOWN } from "./coloring.js";
import { state, update, watch } from "./state.js";

const ENDS = { log_density: ["sparse", "dense"], in_degree: ["listed by few", "by many"] };

export function mountLegend(job) {
  const legend = byId("legend");
  const markChoice = () => {
    for (const button of legend.querySelectorAll("button")) {
      button.ariaPressed = button.value === state.only;
    }
  };
  watch(["only"], markChoice);

  return (coloring) => {
    const { categories, hasUnknown } = coloring;
    const unknown = categories ? "other or unknown" : "unknown";
    fill(
      legend,
      categories ? categoryKey(coloring) : rampKey(coloring),
      hasUnknown && element("p", { class: "key" }, swatch(UNKNOWN), unknown),
      remark(job, coloring),
    );
    markChoice();
  };
}

const swatch = (background) => element("i", { class: "swatch", style: { background } });

function rampKey({ name, range }) {
  const [low, high] = range.map(rounded);
  const [least, most] = Object.hasOwn(ENDS, name) ? ENDS[name] : [];
  const end = (...parts) => element("span", {}, parts.filter(Boolean).join("\u2002"));
  return element(
    "div",
    { class: "scale" },
    element("div", { class: "ramp", style: { background: `linear-gradient(90deg, ${RAMP})` } }),
    element("p", { class: "ends" }, end(low, least), end(most, high)),
  );
}

function categoryKey({ categories, palette }) {
  const entry = (value, code) => {
    const onclick = () => update({ only: state.only === value ? null : value, selection: null });
    const content = [swatch(palette[code]), element("span", {}, value)];
    return element("button", { class: "key", value, title: value, onclick }, content);
  };
  return element("div", { class: "keys" }, categories.map(entry));
}

function remark(job, { name, categories }) {
  const note = (text) => element("p", { class: "muted" }, text);
  if (categories?.length > PALETTE.length) return note("Colours repeat.");
  if (name === "log_density" && job.densityIsByComponent) {
    return note("Compare within a component only.");
  }
}
