// The view as one PNG: the canvases as they look on the page, and the legend beneath them.

import { SHADES } from "../view/coloring.js";
import { shortened } from "../words.js";
import { INK } from "./scene.js";

const [MARGIN, GAP, LINE, RAMP_WIDTH, SWATCH] = [16, 14, 22, 160, 9];
const LONGEST_TEXT = 40;
const FONT = "12px Inter";

export function picture(canvases, { width, ratio, coloring }) {
  const [{ width: wide, height: high }] = canvases;
  const items = flowed(legendItems(coloring), width);
  const result = new OffscreenCanvas(wide, high + Math.ceil((items.at(-1).y + LINE) * ratio));
  const context = result.getContext("2d");
  context.fillStyle = INK.background;
  context.fillRect(0, 0, result.width, result.height);
  for (const canvas of canvases) {
    context.globalAlpha = getComputedStyle(canvas).opacity;
    context.drawImage(canvas, 0, 0);
  }
  context.setTransform(ratio, 0, 0, ratio, 0, high);
  Object.assign(context, { globalAlpha: 1, font: FONT, textBaseline: "middle" });
  items.forEach((item) => drawItem(context, item));
  return result.convertToBlob();
}

/** Each has a `text`, and before it maybe a swatch of one `color` or a ramp of `shades`. */
function legendItems({ title, keys, ends, palette, greys, remark }) {
  const ramp = ends && [{ text: ends[0] }, { text: ends[1], shades: palette.slice(0, SHADES) }];
  const items = [{ text: `${title}:` }, ...(ramp ?? keys), ...greys, { text: remark ?? "" }];
  return items.map((item) => ({ ...item, text: shortened(item.text, LONGEST_TEXT) }));
}

const indent = ({ color, shades }) => (shades ? RAMP_WIDTH + GAP : color ? SWATCH + 5 : 0);

/** The items with their places, in lines no longer than `width`. */
function flowed(items, width) {
  const context = Object.assign(new OffscreenCanvas(1, 1).getContext("2d"), { font: FONT });
  let [x, y] = [MARGIN, LINE];
  return items.map((item) => {
    const length = indent(item) + context.measureText(item.text).width;
    if (x > MARGIN && x + length > width - MARGIN) [x, y] = [MARGIN, y + LINE];
    x += length + GAP;
    return { ...item, x: x - length - GAP, y };
  });
}

function drawItem(context, item) {
  const { x, y, text, color, shades } = item;
  if (color) {
    context.fillStyle = color;
    context.beginPath();
    context.arc(x + SWATCH / 2, y, SWATCH / 2, 0, 2 * Math.PI);
    context.fill();
  }
  if (shades) {
    const ramp = context.createLinearGradient(x, 0, x + RAMP_WIDTH, 0);
    shades.forEach((shade, at) => ramp.addColorStop(at / (shades.length - 1), shade));
    context.fillStyle = ramp;
    context.fillRect(x, y - SWATCH / 2, RAMP_WIDTH, SWATCH);
  }
  context.fillStyle = INK.text;
  context.fillText(text, x + indent(item), y);
}
