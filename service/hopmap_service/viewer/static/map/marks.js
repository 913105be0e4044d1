// What is written over the dots: thumbnails, and the names of categories that keep together.
//
// Marks belong to rows. They are chosen when the map comes to rest, and ride along as it moves.

import { sampleRows } from "../view/coloring.js";
import { state } from "../view/state.js";
import { shortened } from "../words.js";
import { INK } from "./scene.js";

const GAP = 7;
const CELL = 2;
const NAME_HEIGHT = 18;
const LONGEST_NAME = 40;
/** A category is named if half of it lies within this share of the map from its middle. */
const COMPACT = 0.12;

export const thumbnailSide = (scene) => (scene.width < 600 ? 16 : 24);

export function marksLayer(canvas, scene, images) {
  let [thumbnails, names] = [[], []];
  return {
    async choose() {
      thumbnails = images && state.thumbnails ? spacedRows(scene) : [];
      names = scene.coloring.named.keys.length ? nameAnchors(scene) : [];
      await images?.load(thumbnails);
    },

    draw() {
      const context = scene.blank(canvas);
      for (const row of thumbnails) {
        images.draw(context, row, scene.position(row), thumbnailSide(scene), scene.color(row));
      }
      writeNames(
        context,
        names.map(({ row, name, radius }) => {
          const [x, y] = scene.position(row);
          // A name would hide a group that is smaller than itself, and goes above it.
          const isSmall = radius * scene.transform.k < NAME_HEIGHT / 2;
          return [name, x, isSmall ? y - 1.2 * NAME_HEIGHT : y];
        }),
      );
    },

    /** The row whose thumbnail covers a point, if any. */
    rowAt(point) {
      const reach = thumbnailSide(scene) / 2;
      const covers = (row) =>
        scene.position(row).every((at, axis) => Math.abs(at - point[axis]) <= reach);
      return thumbnails.find(covers);
    },
  };
}

/** Rows whose thumbnails do not touch. Earlier rows win, so a small move changes few of them. */
function spacedRows(scene) {
  const reach = Math.ceil((thumbnailSide(scene) + GAP) / CELL);
  const cells = (length) => Math.ceil(length / CELL) + 2 * reach + 1;
  const stride = cells(scene.width);
  const taken = new Uint8Array(stride * cells(scene.height));
  const rows = [];
  scene.forEachVisible((row, x, y) => {
    const cell = (Math.floor(y / CELL) + reach) * stride + Math.floor(x / CELL) + reach;
    if (taken[cell] || scene.faded?.[row]) return;
    rows.push(row);
    for (let line = cell - reach * stride; line <= cell + reach * stride; line += stride) {
      taken.fill(1, line - reach, line + reach);
    }
  });
  return rows;
}

/** The most central row of each compact category, the largest category first. */
function nameAnchors({ layout: { x, y, span }, coloring, faded }) {
  const { codes, keys } = coloring.named;
  const shown = sampleRows(x.length).filter(
    (row) => !faded?.[row] && !Number.isNaN(x[row]) && codes[row] < keys.length,
  );
  const groups = d3.groups(shown, (row) => codes[row]);
  return d3
    .sort(groups, ([, rows]) => -rows.length)
    .flatMap(([code, rows]) => {
      const [middleX, middleY] = [x, y].map((axis) => d3.median(rows, (row) => axis[row]));
      const distance = (row) => Math.hypot(x[row] - middleX, y[row] - middleY);
      const radius = d3.median(rows, distance);
      if (radius > COMPACT * span) return [];
      return [{ row: d3.least(rows, distance), name: keys[code].text, radius }];
    });
}

/** Write each [text, x, y] on a plate of its own, unless it would cover an earlier one. */
export function writeNames(context, names) {
  const height = NAME_HEIGHT;
  const written = [];
  Object.assign(context, { font: "600 12px Inter", textAlign: "center", textBaseline: "middle" });
  for (const [name, across, y] of names) {
    const text = shortened(name, LONGEST_NAME);
    const width = context.measureText(text).width + 10;
    // The name of what is in view stays whole.
    const right = context.canvas.clientWidth;
    const isInView = across >= 0 && across <= right;
    const x = isInView ? Math.min(Math.max(across, width / 2), right - width / 2) : across;
    const touches = (other) =>
      Math.abs(other.x - x) < (other.width + width) / 2 && Math.abs(other.y - y) < height;
    if (written.some(touches)) continue;
    written.push({ x, y, width });
    context.fillStyle = `${INK.background}d0`;
    context.beginPath();
    context.roundRect(x - width / 2, y - height / 2, width, height, 5);
    context.fill();
    context.fillStyle = INK.text;
    context.fillText(text, x, y + 0.5);
  }
}
