// Where each vertex lies on the map before any zoom, and the moves between such layouts.

import { state } from "../view/state.js";
import { framed } from "./framing.js";
import { extent, inBands, sideBySide } from "./packing.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;
export const MOVE_MS = STILL ? 0 : 900;

/** The keys of the state that choose the layout. */
export const LAYOUT_KEYS = [
  "layout",
  "axes",
  "across",
  "up",
  "k",
  "earlier",
  "mirrored",
  "flipped",
];

export const isBand = (job) =>
  job.axisCount === 1 || (state.layout === "eigenmap" && state.axes === 1);

/** An eigenmap sets its components apart in its first two columns together, and nowhere else. */
export function isRepacked(job) {
  const showsFirstTwo = !isBand(job) && state.across + state.up === 3;
  const isInPieces = (job.parent ?? job).summary.input.components > 1 && job.found("component");
  return state.layout === "eigenmap" && isInPieces && job.axisCount > 1 && !showsFirstTwo;
}

export const hasEarlier = (job) =>
  Boolean(job.earlier) && !isRepacked(job) && axisNames(job).every(job.earlier.found);

export function axisNames(job) {
  const swept = state.layout === "eigenmap" && state.k !== null;
  const name = swept ? `eigenmap_k${state.k}` : state.layout;
  return (isBand(job) ? [state.across] : [state.across, state.up]).map((at) => `${name}_${at}`);
}

/** What `state` asks for: its keys, the two `axes` to draw, and how they are `framed`. */
export async function loadView(job) {
  const view = Object.fromEntries(LAYOUT_KEYS.map((key) => [key, state[key]]));
  const columnsOf = (source) => Promise.all(axisNames(job).map((name) => source.column(name)));
  const [now, earlier, component] = await Promise.all([
    columnsOf(job),
    view.earlier && hasEarlier(job) && columnsOf(job.earlier),
    isRepacked(job) ? job.column("component") : null,
  ]);
  const flat = (axes) => (axes.length === 1 ? inBands(axes[0], component) : axes);
  const axes = component ? sideBySide(flat(now), component) : flat(now);
  const frame = view.layout === "embedding" ? framed(axes) : { box: axes.map(extent), strays: 0 };
  // The earlier map gets the same box, so that whatever moves on screen did move.
  return { ...view, ...frame, axes: earlier ? flat(earlier) : axes, rank: now.length };
}

/** Pixels from the middle of the map, on one scale for both axes. `span` is the longer side. */
export function fit({ axes: [across, up], box, mirrored, flipped }, width, height) {
  const [[left, right], [bottom, top]] = box;
  const margin = Math.min(48, width / 16);
  const unit =
    Math.max((right - left) / (width - 2 * margin), (top - bottom) / (height - 2 * margin)) || 1;
  const [x, y] = [across, up].map(({ length }) => new Float32Array(length));
  const [unitX, unitY] = [mirrored ? -unit : unit, flipped ? unit : -unit];
  for (let row = 0; row < x.length; row++) {
    x[row] = (across[row] - (left + right) / 2) / unitX;
    y[row] = (up[row] - (bottom + top) / 2) / unitY;
  }
  return { x, y, span: Math.max(right - left, top - bottom) / unit || 1 };
}

/** A function from 0 ≤ t ≤ 1 to the layout that far along. It reuses its arrays. */
export function between(from, to) {
  const moving = { x: from.x.slice(), y: from.y.slice(), span: to.span };
  return (t) => {
    for (let row = 0; row < to.x.length; row++) {
      moving.x[row] = from.x[row] + t * (to.x[row] - from.x[row]);
      moving.y[row] = from.y[row] + t * (to.y[row] - from.y[row]);
    }
    return moving;
  };
}
