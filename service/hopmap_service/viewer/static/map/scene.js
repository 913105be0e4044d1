// The map as it stands this instant: what its layers draw from, and where things are on screen.

export const INK = { background: "#0e1118", text: "#ffffff", lists: "#7fdcff" };

const COUNTED_ROWS = 200_000;

export class Scene {
  width = 0;
  height = 0;
  /** Device pixels to a CSS pixel. */
  ratio = 1;
  transform = d3.zoomIdentity;
  layout = null;
  coloring = null;
  /** 1 for each row outside the selection or the chosen category, or null if none is. */
  faded = null;

  /** The rows from `ownSize` on are those of the job that the others were placed on. */
  constructor(ownSize) {
    this.ownSize = ownSize;
  }

  get isReady() {
    return Boolean(this.layout && this.coloring);
  }

  /** A row is on screen at (scale · x + left, scale · y + top). */
  get projection() {
    const { k, x, y } = this.transform;
    return { scale: k, left: x + (k * this.width) / 2, top: y + (k * this.height) / 2 };
  }

  position(row) {
    const { scale, left, top } = this.projection;
    return [scale * this.layout.x[row] + left, scale * this.layout.y[row] + top];
  }

  color(row) {
    return this.coloring.palette[this.coloring.codes[row]];
  }

  /** Call `visit(row, x, y)` for each `step`-th row on screen, or within `margin` of it. */
  forEachVisible(visit, { margin = 0, start = 0, end = this.layout.x.length, step = 1 } = {}) {
    const { x, y } = this.layout;
    const { scale, left, top } = this.projection;
    const [right, bottom] = [this.width + margin, this.height + margin];
    for (let row = start; row < end; row += step) {
      const across = scale * x[row] + left;
      const down = scale * y[row] + top;
      if (across >= -margin && across < right && down >= -margin && down < bottom) {
        visit(row, across, down);
      }
    }
  }

  /** About how many rows are on screen. */
  countVisible() {
    const step = Math.ceil(this.layout.x.length / COUNTED_ROWS);
    let count = 0;
    this.forEachVisible(() => (count += step), { step });
    return count;
  }

  /** The closest row within `reach` pixels of a point, or null. */
  nearest([pointX, pointY], reach) {
    let [best, least] = [null, reach ** 2];
    this.forEachVisible((row, x, y) => {
      const squared = (x - pointX) ** 2 + (y - pointY) ** 2;
      if (squared < least && !this.faded?.[row]) [best, least] = [row, squared];
    });
    return best;
  }

  /** Size and clear `canvas`, and return its context, which draws in CSS pixels. */
  blank(canvas) {
    const [width, height] = [this.width, this.height].map((side) => Math.ceil(side * this.ratio));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(this.ratio, 0, 0, this.ratio, 0, 0);
    context.clearRect(0, 0, width, height);
    return context;
  }
}
