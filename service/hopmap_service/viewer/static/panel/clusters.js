// The largest clusters, and those in which two groups differ most. A click flies to one.

import { byId, element, fill } from "../dom.js";
import { shortlist } from "../lists.js";
import { clusterNamer } from "../view/clusters.js";
import { categoryColor, rampColor } from "../view/coloring.js";
import { state, watch } from "../view/state.js";
import { counted, rounded, whole } from "../words.js";

const FIRST = 5;

export function mountClusters(job, visitCluster) {
  const { count, largest } = job.summary.clusters;
  const entries = largest.map(({ cluster, size, exemplars }) => ({
    cluster,
    color: categoryColor(cluster),
    exemplar: exemplars[0],
    figure: whole(size),
  }));
  const cut = count > largest.length ? `, of which the ${largest.length} largest` : "";
  byId("cluster-count").textContent = `${whole(count)}${cut}`;
  watch(["title"], () => show("clusters", job, entries, visitCluster));
}

export function mountComparison(job, visitCluster) {
  const { label, first, second, differ, p_value, clusters } = job.summary.compare;
  const [one, other] = [first, second].map(
    ({ value, size }) => `${value} (${counted(size, "row")})`,
  );
  const chance = p_value < 0.001 ? "p\u00a0<\u00a00.001" : `p\u00a0=\u00a0${rounded(p_value)}`;
  byId("compared").textContent = label;
  byId("verdict").textContent =
    `${one} and ${other} ${differ ? "differ" : "show no difference"}, ${chance}.`;
  const entries = clusters.map(({ cluster, log_ratio }) => ({
    cluster,
    exemplar: job.summary.clusters.largest.find((each) => each.cluster === cluster)?.exemplars[0],
    color: rampColor("diverging")(log_ratio > 0 ? 0.75 : 0.25),
    figure: `${rounded(Math.exp(Math.abs(log_ratio)))} × more ${(log_ratio > 0 ? second : first).value}`,
  }));
  watch(["title"], () => show("changed", job, entries, visitCluster));
}

function show(id, job, entries, visitCluster) {
  const nameOf = clusterNamer(job);
  const line = ({ cluster, color, exemplar, figure }) =>
    element(
      "button",
      { class: "cluster", onclick: () => visitCluster(cluster) },
      element("i", { class: "swatch", style: { background: color } }),
      element("b", {}, cluster),
      nameOf(cluster) ? element("span", {}, nameOf(cluster)) : around(job, exemplar),
      element("small", {}, figure),
    );
  fill(
    byId(id),
    shortlist("lines", entries, (some) => some.map(line), FIRST),
  );
  byId(id).closest("section").hidden = false;
}

/** A cluster that no label names is known by its densest member, under its title once that is had. */
function around(job, id) {
  const node = element("span", {}, id && `around ${id}`);
  const { title } = state;
  async function retitle(holder) {
    const [text] = await holder.titlesOf([...(await holder.rowsHolding("id", id))], title);
    if (text) node.textContent = `around ${text}`;
  }
  if (id && title !== "id") retitle(job.parent ?? job);
  return node;
}
