// The colour for each code of a column, on scales that colour-blind eyes can read.

import { rounded } from "../words.js";
import { clusterCaptions } from "./clusters.js";

/** The ramp of plot.png, whose lightness rises all along it. */
const SEQUENTIAL = [
  "#4636c9",
  "#7d2fc0",
  "#b02fa0",
  "#d44a7c",
  "#e96c5c",
  "#f89441",
  "#fdc328",
  "#f0f921",
];
/** Darkest in the middle, since the map's ground is dark. */
const DIVERGING = ["#9be3ff", "#3f90da", "#555a75", "#e0702f", "#ffd27a"];
/**
 * The first ten are from Petroff (2021), "Accessible color sequences for data visualization", with
 * a mint and a pink in place of its greys: here grey means that a vertex has no colour to show.
 */
const PALETTE = [
  "#3f90da",
  "#ffa90e",
  "#bd1f01",
  "#44bb99",
  "#832db6",
  "#a96b59",
  "#e76300",
  "#b9ac70",
  "#ffaabb",
  "#92dadd",
  "#ff5fc0",
  "#1f9e3f",
  "#b79cff",
  "#fff07a",
  "#4a54f1",
  "#ff8a70",
  "#008a96",
  "#a4d23b",
  "#b0246f",
  "#ffd0a0",
];

/** The codes past the ramp's shades, as the service numbers them. */
const GREYS = [
  { code: 253, color: "#343b4c", text: "not significant" },
  { code: 254, color: "#b4bac7", text: "rarer values" },
  { code: 255, color: "#636b7d", text: "missing" },
];
export const SHADES = GREYS[0].code;
/** The code of a row that is drawn although its job lacks the column. */
export const BACKDROP = GREYS[2].code;

const SAMPLE = 50_000;

export const categoryColor = (code) => PALETTE[code % PALETTE.length];

export const rampColor = (scale) =>
  d3.piecewise(d3.interpolateRgb, scale === "diverging" ? DIVERGING : SEQUENTIAL);

/**
 * `palette[codes[row]]` is the colour of a row, and `named` has the categories to name on the map.
 * The rest is the legend: its `title`, the `keys` of the categories or the `ends` of the ramp, the
 * `greys` that occur, and a `remark`.
 */
export async function loadColoring(job, name) {
  const { scale, categories, ends, codes } = await job.colors(name);
  const isRamp = scale !== "categories";
  const palette = isRamp
    ? d3.quantize(rampColor(scale), SHADES)
    : d3.range(SHADES).map(categoryColor);
  GREYS.forEach(({ code, color }) => (palette[code] = color));

  const { title, role } = job.colorings.find((column) => column.name === name);
  const source = role === "label" ? null : name;
  // An aligned job keeps its clusters' numbers, with gaps, and so should keep their colours.
  if (source === "cluster")
    categories.forEach((value, code) => (palette[code] = categoryColor(+value)));
  const caption = source === "cluster" ? clusterCaptions(job) : String;
  const keys = categories.map((value, code) => ({
    value,
    text: caption(value),
    color: palette[code],
  }));
  // The panel tells of a comparison cluster by cluster, so its map names them.
  const namesClusters = scale === "diverging" && job.found("cluster");
  return {
    named: namesClusters ? await loadColoring(job, "cluster") : { codes, keys },
    title,
    codes,
    palette,
    keys,
    ends: isRamp ? endTexts(ends, scale === "diverging" && job.summary.compare) : null,
    greys: GREYS.filter(({ code }) => codes.includes(code)),
    remark: remark(job, source, categories),
  };
}

function endTexts(ends, groups) {
  const meanings = groups ? [groups.first, groups.second].map(({ value }) => `more ${value}`) : [];
  // Three digits may not tell two ends apart.
  const numbers = ends.map(({ value }) => rounded(value));
  if (numbers[0] === numbers[1]) ends.forEach(({ value }, at) => (numbers[at] = String(value)));
  return ends.map(({ text, meaning, is_passed }, at) => {
    const number = `${is_passed ? "≤≥"[at] + " " : ""}${text ?? numbers[at]}`;
    const parts = [number, meanings[at] ?? meaning].filter(Boolean);
    return (at ? parts.reverse() : parts).join("\u2002");
  });
}

function remark(job, source, categories) {
  if (categories.length > PALETTE.length) return "Colours repeat.";
  if (source === "log_density" && job.densityIsByComponent)
    return "Compare within a component only.";
}

/** Evenly spread rows that stand for all `size` of them. */
export const sampleRows = (size) => d3.range(0, size, Math.max(1, size / SAMPLE)).map(Math.floor);
