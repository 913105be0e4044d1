// The image of each vertex, fetched in batches as one tall strip.

import { request } from "../api.js";

const BATCH = 256;
const REMEMBERED = 20_000;

export class Images {
  #path;
  #loading = new Map();
  #tiles = new Map();

  constructor(job) {
    this.#path = `${job.path}/images.png`;
  }

  /** Resolves once `draw` has all of `rows`. */
  async load(rows) {
    if (this.#loading.size > REMEMBERED) {
      this.#loading.clear();
      this.#tiles.clear();
    }
    const missing = [...new Set(rows)].filter((row) => !this.#loading.has(row));
    while (missing.length) {
      const batch = missing.splice(0, BATCH);
      const loading = this.#fetch(batch);
      batch.forEach((row) => this.#loading.set(row, loading));
      loading.catch(() => batch.forEach((row) => this.#loading.delete(row)));
    }
    await Promise.all(rows.map((row) => this.#loading.get(row)));
  }

  async #fetch(rows) {
    const strip = await createImageBitmap(await request(this.#path, { query: { rows } }));
    const height = strip.height / rows.length;
    rows.forEach((row, place) => this.#tiles.set(row, { strip, top: place * height, height }));
  }

  /** Fit the image of `row` into a framed square around (x, y), if it has been loaded. */
  draw(context, row, [x, y], side, frame) {
    if (!this.#tiles.has(row)) return;
    const { strip, top, height } = this.#tiles.get(row);
    const scale = side / Math.max(strip.width, height);
    const [wide, high] = [strip.width * scale, height * scale];
    const box = [Math.round(x - wide / 2), Math.round(y - high / 2), wide, high];
    context.imageSmoothingEnabled = scale < 2;
    context.drawImage(strip, 0, top, strip.width, height, ...box);
    if (!frame) return;
    Object.assign(context, { strokeStyle: frame, lineWidth: 1.5 });
    context.beginPath();
    context.roundRect(box[0] - 0.75, box[1] - 0.75, wide + 1.5, high + 1.5, 2);
    context.stroke();
  }

  /** A small canvas for each of `rows`, which fills in when the image arrives. */
  canvases(rows) {
    const side = 96;
    const loaded = this.load(rows);
    return rows.map((row) => {
      const canvas = Object.assign(document.createElement("canvas"), { width: side, height: side });
      loaded.then(() => this.draw(canvas.getContext("2d"), row, [side / 2, side / 2], side));
      return canvas;
    });
  }
}
