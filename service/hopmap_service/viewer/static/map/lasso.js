// Selecting vertices: draw a loop around them, or press S for all that are in view.

import { state, update } from "../view/state.js";
import { INK } from "./scene.js";

export const startsLasso = (event) => state.lasso || event.shiftKey;

/** Returns a function that draws the loop in progress. */
export function mountLasso(surface, scene, onChange) {
  let loop = null;

  function select(includes) {
    // What stays faded without the old selection is outside the chosen category.
    update({ selection: null });
    const rows = [];
    scene.forEachVisible((row, x, y) => includes(x, y) && !scene.faded?.[row] && rows.push(row));
    const selection = rows.length ? Uint32Array.from(rows) : null;
    update({ selection, lasso: false, hovered: null });
  }

  const drag = d3
    .drag()
    .container(surface)
    .filter((event) => scene.isReady && !event.button && startsLasso(event))
    .on("start", ({ x, y }) => (loop = new Path2D(`M${x},${y}`)))
    .on("drag", ({ x, y }) => {
      loop.lineTo(x, y);
      onChange();
    })
    .on("end", () => {
      select(insideOf(loop, scene));
      loop = null;
      onChange();
    });
  d3.select(surface).call(drag);

  surface.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "s" && !ctrlKey && !metaKey) select(() => true);
  });

  return (context) => {
    if (!loop) return;
    Object.assign(context, { fillStyle: `${INK.lists}22`, strokeStyle: INK.lists, lineWidth: 1.5 });
    context.fill(loop);
    context.stroke(loop);
  };
}

/** A test for points, by a filled copy of the loop: one look-up each, however long the loop is. */
function insideOf(loop, scene) {
  const [width, height] = [scene.width, scene.height].map(Math.ceil);
  const context = new OffscreenCanvas(width, height).getContext("2d");
  context.fill(loop);
  const { data } = context.getImageData(0, 0, width, height);
  return (x, y) => data[4 * (Math.floor(y) * width + Math.floor(x)) + 3] > 127;
}
