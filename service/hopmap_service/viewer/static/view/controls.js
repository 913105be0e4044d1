// The choices around the map: layout, axes, k, colour and thumbnails.

import { byId, element, fill } from "../dom.js";
import { MOVE_MS } from "../map/layout.js";
import { state, update, watch } from "./state.js";

const PAUSE_MS = 600;

export function mountControls(job) {
  const layouts = { embedding: "Embedding", eigenmap: "Eigenmap" };
  choices("layout", job.layouts, (layout) => layouts[layout]);
  choices("axes", [1, 2], (axes) => `${axes}-D`);
  mountSweep(job);

  const color = byId("color");
  fill(
    color,
    job.colorings.map(({ name, title }) => new Option(title, name)),
  );
  color.onchange = () => update({ color: color.value, only: null });
  watch(["color"], () => (color.value = state.color));

  toggle("thumbnails").hidden = !job.hasImages;
  ["lasso", "mirrored", "flipped"].forEach(toggle);

  watch(["layout", "axes"], () => {
    const eigenmap = state.layout === "eigenmap";
    byId("axes").hidden = !eigenmap || job.isFlat;
    byId("sweep").hidden = !eigenmap || !job.sweep.length;
    byId("band-note").hidden = !(job.isFlat || (eigenmap && state.axes === 1));
  });
}

function mountSweep(job) {
  const own = job.summary.input.k;
  const steps = d3.sort(new Set([own, ...job.sweep]));
  const toStep = (k) => (k === own ? null : k);
  choices("k", steps.map(toStep), (k) => String(k ?? own));

  const [from, to, play] = ["sweep-from", "sweep-to", "sweep-play"].map(byId);
  for (const select of [from, to]) {
    fill(
      select,
      steps.map((k) => new Option(k)),
    );
    select.onchange = () => (play.disabled = from.value === to.value);
  }
  to.value = steps.at(-1);

  let arrival;
  watch(["k"], () => clearTimeout(arrival));
  play.onclick = () => {
    const [start, end] = [from, to].map((select) => toStep(+select.value));
    const delay = state.k === start ? 0 : MOVE_MS + PAUSE_MS;
    update({ k: start });
    arrival = setTimeout(() => update({ k: end }), delay);
  };
}

/** Fill the group whose id is `key` with a radio button for each value of `state[key]`. */
function choices(key, values, title) {
  const radios = values.map((value) =>
    element("input", { type: "radio", name: key, onchange: () => update({ [key]: value }) }),
  );
  fill(
    byId(key),
    radios.map((radio, at) => element("label", {}, radio, title(values[at]))),
  );
  watch([key], () => radios.forEach((radio, at) => (radio.checked = values[at] === state[key])));
}

function toggle(key) {
  const button = byId(key);
  button.onclick = () => update({ [key]: !state[key] });
  watch([key], () => (button.ariaPressed = state[key]));
  return button;
}
