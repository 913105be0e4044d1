// A dot for each vertex, stamped straight into pixels.
//
// Dots shrink as more are in view, so a frame costs about one pass over the vertices. That needs
// no graphics card, where a canvas path for each dot would take seconds at a million.

import { INK } from "./scene.js";

const LARGEST_RADIUS = 5;
const OPACITY = 0.9;
const FADED = "#262c3a";

export function dotsLayer(canvas, scene) {
  let image;
  return () => {
    const context = scene.blank(canvas);
    const { ratio, faded, coloring } = scene;
    // With a border around the picture, no stamp needs clipping.
    const border = 2 * Math.ceil((LARGEST_RADIUS + 1) * ratio);
    const [width, height] = [canvas.width + 2 * border, canvas.height + 2 * border];
    if (image?.width !== width || image.height !== height) image = new ImageData(width, height);
    const pixels = new Int32Array(image.data.buffer).fill(packed(INK.background));

    const { offsets, weights } = disc(dotRadius(scene) * ratio, width);
    const stamp = (x, y, color) => {
      const middle = ((y * ratio + border) | 0) * width + ((x * ratio + border) | 0);
      for (let at = 0; at < offsets.length; at++) {
        const pixel = middle + offsets[at];
        pixels[pixel] = blend(pixels[pixel], color, weights[at]);
      }
    };

    const { codes } = coloring;
    const [colors, grey] = [Int32Array.from(coloring.palette, packed), packed(FADED)];
    if (faded) scene.forEachVisible((row, x, y) => faded[row] && stamp(x, y, grey), LARGEST_RADIUS);
    scene.forEachVisible(
      (row, x, y) => faded?.[row] || stamp(x, y, colors[codes[row]]),
      LARGEST_RADIUS,
    );
    context.putImageData(image, -border, -border);
  };
}

function dotRadius(scene) {
  let visible = 0;
  scene.forEachVisible(() => visible++);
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
