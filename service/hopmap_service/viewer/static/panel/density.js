// The spread of the density: a histogram, and the vertices at either end of it.

import { byId, element, fill } from "../dom.js";
import { rampColor, usualRange } from "../view/coloring.js";
import { rounded, vertices } from "../words.js";
import { mentions } from "./mentions.js";

const BARS = 40;
const EXTREMES = 4;

export async function mountDensity(job, images) {
  let values = await job.column("log_density");
  const shade = d3.scaleSequential(usualRange("log_density", values), rampColor).clamp(true);
  if (job.densityIsByComponent) {
    const component = await job.column("component");
    values = values.map((value, row) => (component[row] === 0 ? value : NaN));
    byId("density-scope").hidden = false;
  }

  const [densest, sparsest] = [1, -1].map((sign) => extremes(values, sign));
  if (!densest.length) return;
  const [low, high] = [values[sparsest[0]], values[densest[0]]];
  fill(byId("histogram"), bars(values, low, high, shade));
  fill(
    byId("histogram-ends"),
    [rounded(low), "log density", rounded(high)].map((text) => element("span", {}, text)),
  );
  for (const [id, rows] of Object.entries({ densest, sparsest })) {
    fill(byId(id), mentions(await job.ids({ rows }), images));
  }
  byId("density").hidden = false;
}

function bars(values, low, high, shade) {
  const width = (high - low) / BARS || 1;
  const counts = new Array(BARS).fill(0);
  for (const value of values) {
    if (!Number.isNaN(value)) counts[Math.min(Math.floor((value - low) / width), BARS - 1)]++;
  }
  const tallest = Math.max(...counts);
  return counts.map((count, at) => {
    const middle = low + (at + 0.5) * width;
    const height = count ? `max(2px, ${(100 * count) / tallest}%)` : 0;
    const title = `${vertices(count)} near ${rounded(middle)}`;
    return element("i", { title, style: { height, background: shade(middle) } });
  });
}

/** The rows with the greatest `sign * value`, greatest first, in one pass. */
function extremes(values, sign) {
  const rows = [];
  let bar = -Infinity;
  for (let row = 0; row < values.length; row++) {
    if (!(sign * values[row] > bar)) continue;
    rows.push(row);
    rows.sort((one, other) => sign * (values[other] - values[one])).splice(EXTREMES);
    if (rows.length === EXTREMES) bar = sign * values[rows.at(-1)];
  }
  return rows;
}
