// Arrangements that carry no meaning, but keep vertices from hiding each other.

const BAND_HEIGHT = 0.16;
const MARGIN = 0.06;

/** Heights for a layout of one column: a band shows crowding, where a line would hide it. */
export function inBands(across, component) {
  const ranges = component ? extents(across, component) : [extent(across)];
  const random = d3.randomLcg(0);
  const width = ([left, right] = [NaN, NaN]) => right - left;
  return [
    across,
    across.map((_, row) => random() * BAND_HEIGHT * width(ranges[component?.[row] ?? 0])),
  ];
}

/** Move the components into rows, the first at the top left. */
export function sideBySide([across, up], component) {
  const boxes = d3.zip(extents(across, component), extents(up, component));
  const size = ([low, high]) => (high > low ? high - low : 0);
  const widest = d3.max(boxes, ([x]) => size(x)) || 1;
  const gap = (MARGIN * widest) / Math.max(1, Math.log10(boxes.length));
  const area = d3.sum(boxes, ([x, y]) => (size(x) + gap) * (size(y) + gap));
  const rowWidth = Math.max(widest, 1.3 * Math.sqrt(area));

  let [left, top, bottom] = [0, 0, 0];
  const shifts = boxes.map(([x, y]) => {
    if (left > 0 && left + size(x) > rowWidth) [left, top] = [0, bottom];
    const shift = [left - x[0], top - y[1]];
    [left, bottom] = [left + size(x) + gap, Math.min(bottom, top - size(y) - gap)];
    return shift;
  });
  return [across, up].map((axis, at) =>
    axis.map((value, row) => value + shifts[component[row]]?.[at]),
  );
}

// A plain loop is ten times as fast as d3.extent, which matters at a million vertices.
export function extent(values) {
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < values.length; row++) {
    if (values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  return [low, high];
}

/** The extent of `values` in each component. */
function extents(values, component) {
  const ranges = d3.range(extent(component)[1] + 1).map(() => [Infinity, -Infinity]);
  for (let row = 0; row < values.length; row++) {
    const range = ranges[component[row]];
    if (values[row] < range?.[0]) range[0] = values[row];
    if (values[row] > range?.[1]) range[1] = values[row];
  }
  return ranges;
}
