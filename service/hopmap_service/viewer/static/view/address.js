// The view, kept in the address after the #, so that a link shows what its sender saw.

import { state, update, watch } from "./state.js";

const SETTLE_MS = 150;

export function keepInAddress(job) {
  const parsers = parsersFor(job);
  const defaults = { ...state };
  const keys = Object.keys(parsers);

  const given = new URLSearchParams(location.hash.slice(1));
  const parse = (key) => (given.has(key) ? parsers[key](given.get(key)) : undefined);
  update(Object.fromEntries(keys.map((key) => [key, parse(key) ?? defaults[key]])));
  if (state.across === state.up) update({ across: defaults.across, up: defaults.up });

  function write() {
    const pairs = keys
      .filter((key) => state[key] !== defaults[key])
      .map((key) => [key, state[key]]);
    const hash = String(new URLSearchParams(pairs)).replaceAll("%2C", ",");
    history.replaceState(null, "", hash ? `#${hash}` : location.pathname);
  }

  addEventListener("hashchange", () => location.reload());
  // Browsers limit how often the address may change, and a slider would pass the limit.
  let timer;
  watch(keys, () => {
    clearTimeout(timer);
    timer = setTimeout(write, SETTLE_MS);
  });
}

/** For each key, a function from text to a value that fits this job, or else to undefined. */
function parsersFor(job) {
  const oneOf = (choices) => (text) => choices.find((choice) => String(choice) === text);
  const below = (limit) => (text) => (/^\d+$/.test(text) && +text < limit ? +text : undefined);
  const axes = job.axisCount > 2 ? d3.range(1, job.axisCount + 1) : [];
  return {
    layout: oneOf(job.layouts),
    axes: oneOf([1, 2]),
    across: oneOf(axes),
    up: oneOf(axes),
    earlier: oneOf(job.earlier ? [true] : []),
    k: oneOf(job.sweep),
    mirrored: oneOf([true]),
    flipped: oneOf([true]),
    color: oneOf(job.colorings.map((column) => column.name)),
    title: oneOf(["id", ...job.titles.map((column) => column.name)]),
    only: (text) => text,
    thumbnails: oneOf([false]),
    locked: below(job.size),
    count: below(job.size),
    camera(text) {
      const numbers = text.split(",").map(Number);
      const fits = numbers.length === 3 && numbers.every(Number.isFinite) && numbers[2] > 0;
      return fits ? numbers : undefined;
    },
  };
}
