// What the page shows. Every part reads it, changes it with `update` and follows it with `watch`.

export const state = {
  layout: "embedding",
  /** How many columns of the eigenmap to show. */
  axes: 2,
  /** Which columns of the layout to show, from 1. */
  across: 1,
  up: 2,
  /** Show the map that this one was aligned to. */
  earlier: false,
  /** The step of the sweep, or null for the job's own k. */
  k: null,
  /** A graph cannot tell left from right or up from down, so the reader may. */
  mirrored: false,
  flipped: false,
  /** The name of a column. */
  color: null,
  /** The one category to pick out. */
  only: null,
  /** The column whose text names the vertices. */
  title: "id",
  thumbnails: true,
  /** Rows of the vertex table. */
  locked: null,
  hovered: null,
  selection: null,
  /** How many neighbours to light up, or null for all. */
  count: null,
  /** [x, y, zoom] of the middle of the map, or null for the whole of it. */
  camera: null,
  lasso: false,
};

const watchers = [];

export function update(changes) {
  const changed = Object.keys(changes).filter((key) => state[key] !== changes[key]);
  Object.assign(state, changes);
  for (const { keys, run } of watchers) {
    if (keys.some((key) => changed.includes(key))) run();
  }
}

/** Call `show` now and whenever one of `keys` changes. */
export function watch(keys, show) {
  watchers.push({ keys, run: show });
  return show();
}

/**
 * As `watch`, for what must be fetched first. An answer that was overtaken is dropped. If `load`
 * fails, `keys` go back to what is still shown, and with them the controls and the address.
 */
export function watchAsync(keys, load, show) {
  let turns = 0;
  let shown = {};
  return watch(keys, async () => {
    const turn = ++turns;
    const wanted = Object.fromEntries(keys.map((key) => [key, state[key]]));
    try {
      const loaded = await load();
      if (turn !== turns) return;
      shown = wanted;
      show(loaded);
    } catch (error) {
      if (turn === turns) update(shown);
      throw error;
    }
  });
}
