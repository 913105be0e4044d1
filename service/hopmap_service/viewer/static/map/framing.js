// What the whole map shows. Points that fit a plane are their own map, fill values and all.

import { sampleRows } from "../view/coloring.js";
import { extent } from "./packing.js";

/** A vertex this many times as far out as all nearer ones would shrink them to a few pixels. */
const GAP = 200;
/** More than this share of the vertices are a part of the map, however far away. */
const MOST_STRAYS = 0.05;

/** The `box` around all but the `strays`, of which it gives the number. */
export function framed([across, up]) {
  const rows = sampleRows(across.length);
  const [x, y] = [across, up].map((axis) => d3.median(rows, (row) => axis[row]));
  const distance = (row) => Math.max(Math.abs(across[row] - x), Math.abs(up[row] - y));
  const sorted = Float64Array.from(rows, distance).filter(Boolean).sort();
  let last = Math.floor((1 - MOST_STRAYS) * (sorted.length - 1));
  while (sorted[last + 1] < GAP * sorted[last]) last++;
  const reach = GAP * sorted[last];

  const box = [across, up].map(extent);
  if (
    !d3
      .zip(box, [x, y])
      .some(([[low, high], middle]) => Math.max(middle - low, high - middle) > reach)
  ) {
    return { box, strays: 0 };
  }
  const isNear = (_, row) => !(distance(row) > reach);
  const near = [across, up].map((axis) => axis.filter(isNear));
  return { box: near.map(extent), strays: across.length - near[0].length };
}
