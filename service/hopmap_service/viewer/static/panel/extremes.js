// The strangest rows, and the spread of the density with the vertices at either end of it.

import { getJson } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { rampColor } from "../view/coloring.js";
import { rounded, tenths, vertices } from "../words.js";

const FIRST = 5;

export async function mountOutliers(job, mentions) {
  const { highest } = await getJson(`${job.path}/spread`, { name: "outlier_score" });
  const scored = highest.map((vertex) => ({ ...vertex, remark: tenths(vertex.value) }));
  fill(byId("strangest"), mentions(scored, FIRST));
  byId("outliers").hidden = !highest.length;
}

export async function mountDensity(job, mentions) {
  const name = "log_density";
  const component = job.densityIsByComponent ? 0 : null;
  const [spread, { ends }] = await Promise.all([
    getJson(`${job.path}/spread`, { name, component }),
    job.legend(name),
  ]);
  if (!spread.highest.length) return;
  const shade = d3
    .scaleSequential(
      ends.map(({ value }) => value),
      rampColor(),
    )
    .clamp(true);
  const texts = [rounded(spread.low), "log density", rounded(spread.high)];
  fill(byId("histogram"), bars(spread, shade));
  fill(
    byId("histogram-ends"),
    texts.map((text) => element("span", {}, text)),
  );
  fill(byId("densest"), mentions(spread.highest, FIRST));
  fill(byId("sparsest"), mentions(spread.lowest, FIRST));
  byId("density-scope").hidden = component === null;
  byId("density").hidden = false;
}

function bars({ counts, low, high }, shade) {
  const tallest = Math.max(...counts);
  return counts.map((count, at) => {
    const middle = low + ((at + 0.5) * (high - low)) / counts.length;
    const height = count ? `max(2px, ${(100 * count) / tallest}%)` : 0;
    const title = `${vertices(count)} near ${rounded(middle)}`;
    return element("i", { title, style: { height, background: shade(middle) } });
  });
}
