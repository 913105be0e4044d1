// The steps of the sweep, and the animation through every k from one of them to another.

import { byId, fill } from "../dom.js";
import { state, update, watch } from "./state.js";
import { choices } from "./widgets.js";

export function mountSweep(job, map) {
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

  let journey = null;
  // Any other choice ends the journey.
  watch(["k", "layout"], () => (journey = null));
  play.onclick = async () => {
    const [start, end] = [from.selectedIndex, to.selectedIndex];
    const between = steps.slice(Math.min(start, end), Math.max(start, end) + 1).map(toStep);
    const mine = start < end ? between : between.reverse();
    for (const k of mine) {
      const isThere = state.k === k;
      update({ k });
      journey = mine;
      if (!isThere) await map.pause();
      if (journey !== mine) return;
    }
  };
}
