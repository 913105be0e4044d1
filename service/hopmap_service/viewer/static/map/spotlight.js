// The locked or hovered vertex, with a line to each neighbour that it lists in the graph.

import { state } from "../view/state.js";
import { thumbnailSide, writeNames } from "./marks.js";
import { INK } from "./scene.js";

const MOST_LINES = 1000;

export const litNeighbors = (vertex) =>
  vertex.lists
    .slice(0, Math.min(state.count ?? Infinity, MOST_LINES))
    .flatMap(({ row }) => row ?? []);

/** `vertex` has the spotlight; `pointed` is the one under the pointer. Either may be null. */
export function drawSpotlight(context, scene, { vertex, pointed }, images) {
  const side = images && state.thumbnails ? thumbnailSide(scene) : 0;

  function mark(row, emphasized) {
    const position = scene.position(row);
    const outline = emphasized ? INK.text : INK.lists;
    if (side) return images.draw(context, row, position, emphasized ? 2 * side : side, outline);
    Object.assign(context, { fillStyle: scene.color(row), strokeStyle: outline });
    context.lineWidth = emphasized ? 2.5 : 1.25;
    context.beginPath();
    context.arc(...position, emphasized ? 7 : 4.5, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  if (vertex) {
    const neighbors = litNeighbors(vertex);
    Object.assign(context, { strokeStyle: `${INK.lists}99`, lineWidth: 1.25 });
    context.beginPath();
    for (const row of neighbors) {
      context.moveTo(...scene.position(vertex.row));
      context.lineTo(...scene.position(row));
    }
    context.stroke();
    neighbors.forEach((row) => mark(row, false));
  }

  const named = [vertex, pointed].filter(Boolean);
  named.forEach(({ row }) => mark(row, true));
  const tag = ({ row, id, labels }) => {
    const [x, y] = scene.position(row);
    return [labels[state.title] ?? id, x, y - (side || 8) - 14];
  };
  writeNames(context, named.reverse().map(tag));
}
