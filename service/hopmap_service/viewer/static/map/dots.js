// A dot for each vertex, stamped straight into pixels.
//
// Dots shrink as more are in view, so a frame costs about one pass over the vertices. That needs
// no graphics card, where a canvas path for each dot would take seconds at a million.

import { SHADES } from "../view/coloring.js";
import { INK } from "./scene.js";

const LARGEST_RADIUS = 5;
/** A placed row's dot is this much larger than its parent's, and its ring larger again. */
const PLACED = { dot: 1.5, ring: 2.75 };
const OPACITY = 0.9;
const FADED = "#20252f";
/** While the map moves, about this many dots stand for all. */
const MOST_WHILE_MOVING = 1_000_000;
const STILL_MS = 250;

/** `redraw` is called when the map has been still long enough to draw what a hurry left out. */
export function dotsLayer(canvas, scene, redraw) {
  let image;
  let hurrying = null;
  let step = 1;

  function hurry() {
    clearTimeout(hurrying);
    hurrying = setTimeout(() => {
      hurrying = null;
      if (step > 1) redraw();
    }, STILL_MS);
  }

  function draw() {
    const context = scene.blank(canvas);
    const { ratio, faded, coloring, ownSize } = scene;
    const margin = LARGEST_RADIUS + PLACED.ring;
    // With a border around the picture, no stamp needs clipping.
    const border = 2 * Math.ceil((margin + 1) * ratio);
    const [width, height] = [canvas.width + 2 * border, canvas.height + 2 * border];
    if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
    const pixels = new Int32Array(image.data.buffer).fill(packed(INK.background));

    const visible = scene.countVisible();
    const radius = dotRadius(scene, visible);
    step = hurrying ? Math.max(Math.round(visible / MOST_WHILE_MOVING), 1) : 1;

    /** Stamp the rows of `range` in `colorOf(row)`, unless that is 0. */
    function stampAll(range, size, colorOf) {
      const { offsets, weights } = disc(size * ratio, width);
      const stamp = (row, x, y) => {
        const color = colorOf(row);
        if (!color) return;
        const middle = ((y * ratio + border) | 0) * width + ((x * ratio + border) | 0);
        for (let at = 0; at < offsets.length; at++) {
          const pixel = middle + offsets[at];
          pixels[pixel] = blend(pixels[pixel], color, weights[at]);
        }
      };
      scene.forEachVisible(stamp, { margin, step, ...range });
    }

    const { codes, palette, greys } = coloring;
    const isPlaced = ownSize < codes.length;
    const [colors, grey, white] = [
      Int32Array.from(palette, packed),
      packed(FADED),
      packed(INK.text),
    ];
    const dimmed = colors.map((color) => blend(color, packed(INK.background), 140));
    const [range, shown] = isPlaced ? [{ start: ownSize }, dimmed] : [{}, colors];
    // Greys go first, so that they hide no colour.
    const isGrey = (row) => faded?.[row] || codes[row] >= SHADES;
    const colorIn = (table) => (row) => (faded?.[row] ? grey : table[codes[row]]);
    const colorOf = colorIn(shown);
    if (faded || greys.length) stampAll(range, radius, (row) => (isGrey(row) ? colorOf(row) : 0));
    stampAll(range, radius, (row) => (isGrey(row) ? 0 : shown[codes[row]]));
    if (isPlaced) {
      const own = { end: ownSize, step: 1 };
      // A ring around each of very many would be all that there was to see.
      const isFew =
        ownSize * (radius + PLACED.ring) ** 2 <
        (scene.width * scene.height * scene.transform.k ** 2) / 50;
      if (isFew) stampAll(own, radius + PLACED.ring, (row) => (faded?.[row] ? 0 : white));
      stampAll(own, radius + (isFew ? PLACED.dot : 0), colorIn(colors));
    }
    context.putImageData(image, -border, -border);
  }

  return { draw, hurry };
}

function dotRadius(scene, visible) {
  const share = 0.18 * Math.sqrt((scene.width * scene.height) / visible);
  return Math.min(Math.max(share, 0.5 / scene.ratio), LARGEST_RADIUS);
}

/** The pixels of a smooth disc, as offsets in an image `stride` wide, with weights out of 256. */
function disc(radius, stride) {
  const span = d3.range(-Math.ceil(radius), Math.ceil(radius) + 1);
  const cover = (x, y) => Math.min(radius + 0.5 - Math.hypot(x, y), 1);
  const pixels = d3.cross(span, span).filter(([y, x]) => cover(x, y) > 0.05);
  return {
    offsets: Int32Array.from(pixels, ([y, x]) => y * stride + x),
    weights: Int32Array.from(pixels, ([y, x]) => 256 * OPACITY * cover(x, y)),
  };
}

/** Mix two packed colours. Red and blue lie far enough apart to share one multiplication. */
function blend(under, over, weight) {
  const rest = 256 - weight;
  const redBlue = Math.imul(under & 0xff00ff, rest) + Math.imul(over & 0xff00ff, weight);
  const green = (under & 0xff00) * rest + (over & 0xff00) * weight;
  return 0xff000000 | ((redBlue >>> 8) & 0xff00ff) | ((green >>> 8) & 0xff00);
}

function packed(color) {
  const { r, g, b } = d3.rgb(color);
  return 0xff000000 | (b << 16) | (g << 8) | r;
}
