// Where each vertex lies on the map before any zoom, and the moves between such layouts.

import { state } from "../view/state.js";

const STILL = matchMedia("(prefers-reduced-motion: reduce)").matches;
export const MOVE_MS = STILL ? 0 : 900;

const BAND_HEIGHT = 0.16;

/** The one or two columns that `state` asks for. */
export function loadAxes(job) {
  const eigenmap = state.layout === "eigenmap";
  const name = eigenmap && state.k !== null ? `eigenmap_k${state.k}` : state.layout;
  const axes = job.isFlat || (eigenmap && state.axes === 1) ? [1] : [1, 2];
  return Promise.all(axes.map((axis) => job.column(`${name}_${axis}`)));
}

/** Pixels from the middle of the map, on one scale for both axes. `span` is the longer side. */
export function fit([across, up = band(across)], width, height) {
  const [[left, right], [bottom, top]] = [extent(across), extent(up)];
  const margin = Math.min(48, width / 16);
  const unit =
    Math.max((right - left) / (width - 2 * margin), (top - bottom) / (height - 2 * margin)) || 1;
  const [x, y] = [across, up].map(({ length }) => new Float32Array(length));
  const [unitX, unitY] = [state.mirrored ? -unit : unit, state.flipped ? unit : -unit];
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

/** Meaningless heights for a layout of one column: a band shows crowding, a line would hide it. */
function band(across) {
  const [left, right] = extent(across);
  const random = d3.randomLcg(0);
  return across.map(() => random() * (right - left) * BAND_HEIGHT);
}

// A plain loop is ten times as fast as d3.extent, which matters at a million vertices.
function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    if (values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  return [low, high];
}
