// From a column to a colour for each vertex, on scales that colour-blind eyes can read.

/** The ramp of plot.png, whose lightness rises all along it. */
export const RAMP = [
  "#4636c9",
  "#7d2fc0",
  "#b02fa0",
  "#d44a7c",
  "#e96c5c",
  "#f89441",
  "#fdc328",
  "#f0f921",
];
/** Petroff (2021), "Accessible color sequences for data visualization". */
export const PALETTE = [
  "#3f90da",
  "#ffa90e",
  "#bd1f01",
  "#94a4a2",
  "#832db6",
  "#a96b59",
  "#e76300",
  "#b9ac70",
  "#717581",
  "#92dadd",
];
export const UNKNOWN = "#4a5163";

const SHADES = 256;
/** The ramp covers at least this much log density, so that an even density looks even. */
const LEAST_SPAN = 0.5;
const SAMPLE = 50_000;

export const rampColor = d3.piecewise(d3.interpolateRgb, RAMP);

/** `palette[codes[row]]` is the colour of a row; the palette's last entry is for the unknown. */
export async function loadColoring(job, name) {
  const { categories } = job.colorings.find((column) => column.name === name);
  const values = await job.column(name);
  const range = categories ? null : usualRange(name, values);
  const colors = categories
    ? categories.map((_, code) => PALETTE[code % PALETTE.length])
    : d3.quantize(rampColor, SHADES);

  const codes = new Uint16Array(values.length);
  const toCode = categories ? (value) => value : shadeOf(range);
  for (let row = 0; row < values.length; row++) {
    codes[row] = Number.isNaN(values[row]) ? colors.length : toCode(values[row]);
  }
  const hasUnknown = codes.includes(colors.length);
  return { name, categories, range, codes, hasUnknown, palette: [...colors, UNKNOWN] };
}

/** The 1st and 99th percentiles: a few extreme values would otherwise take most of the ramp. */
export function usualRange(name, values) {
  const known = values.includes(NaN) ? values.filter((value) => !Number.isNaN(value)) : values;
  const sample = Float32Array.from(sampleRows(known.length), (row) => known[row]).sort();
  const at = (share) => sample[Math.round(share * (sample.length - 1))];
  const [low, high] = at(0.01) < at(0.99) ? [at(0.01), at(0.99)] : [at(0), at(1)];
  const lacking = name === "log_density" ? Math.max(LEAST_SPAN - (high - low), 0) : 0;
  return [low - lacking / 2, high + lacking / 2];
}

/** Evenly spread rows that stand for all `size` of them. */
export const sampleRows = (size) => d3.range(0, size, Math.max(1, size / SAMPLE)).map(Math.floor);

function shadeOf([low, high]) {
  if (low === high) return () => SHADES / 2;
  const scale = (SHADES - 1) / (high - low);
  return (value) => Math.min(Math.max((value - low) * scale, 0), SHADES - 1);
}
