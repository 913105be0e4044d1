// The job's summary in plain words.

import { getJson, viewPath } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { axisNames, hasEarlier, isRepacked } from "../map/layout.js";
import { inFormTerms } from "../messages.js";
import { state, watchAsync } from "../view/state.js";
import { counted, percent, tenths, vertices, whole } from "../words.js";

const MAP_METHODS = {
  mds: "multidimensional scaling",
  ordinal: "ordinal embedding",
  tsne: "t-SNE",
};

const GRAPH_KINDS = {
  knn: "It was taken for nearest neighbours.",
  thinned: "It was taken for nearest neighbours with some left out.",
  truncated: "It was taken for nearest neighbours, in lists of several lengths.",
  threshold: "It was taken for nearest neighbours cut at a score.",
  union: "It was taken for nearest neighbours that have lost their direction.",
  other: "It was not taken for nearest neighbours.",
};

export function mountSummary(job) {
  const { input, dimension, density, directed, embedding, placed, warnings } = job.summary;
  const recall = embedding && element("div");
  fill(byId("figures"), dimension && figure(element("div"), ...dimensionFigure(dimension)), recall);
  if (recall) {
    watchAsync(
      ["layout", "axes", "across", "up", "k", "earlier"],
      () => recallFigure(job),
      (found) => figure(recall, "Neighbours kept", ...found),
    );
  }
  fill(byId("relation"), relation(job));
  const warning = ({ message }) => element("p", { class: "warning" }, inFormTerms(message));
  fill(byId("warnings"), warnings.map(warning));
  const findings = placed ? [] : [...reading(input), recovery(directed), density?.reason];
  fill(
    byId("reading"),
    element("p", {}, inFormTerms(findings.filter(Boolean).join(" "))),
    element("p", { class: "muted" }, inFormTerms(input.notes.join(" "))),
  );
}

function figure(node, name, value, remark) {
  return fill(node, element("dt", {}, name), element("dd", {}, element("b", {}, value), remark));
}

function dimensionFigure({ estimate, low, high, reason, parts = [] }) {
  if (estimate === null) return ["Dimension", "unknown", reason];
  if (parts.length) {
    const each = parts.map(({ dimension, share }) => `${tenths(dimension)} in ${percent(share)}`);
    return ["Dimension", tenths(estimate), `but its parts differ: ${each.join(", ")}`];
  }
  const range = low !== high && `most likely ${tenths(low)} to ${tenths(high)}`;
  return ["Dimension", tenths(estimate), range || "degrees of freedom"];
}

/** The summary's figure is of the whole embedding, which may not be the picture beside it. */
async function recallFigure(job) {
  const { method, recall } = job.summary.embedding;
  if (state.earlier && hasEarlier(job)) return [percent(recall), "now, and not in this picture"];
  const isEmbedding = state.layout === "embedding";
  if (isEmbedding && job.axisCount <= 2)
    return [percent(recall), `by ${MAP_METHODS[method] ?? method}`];
  const all = isEmbedding ? `all ${job.axisCount} columns` : "the embedding";
  const [across, up] = axisNames(job);
  const canMeasure = up && !isRepacked(job) && !job.own;
  const { recall: shown } = canMeasure ? await getJson(`${job.path}/recall`, { across, up }) : {};
  if (shown == null) return [percent(recall), `in ${all}, and not in this picture`];
  return [percent(shown), `in this picture, and ${percent(recall)} in ${all}`];
}

function relation({ record, summary: { input, placed, aligned }, parent, earlier }) {
  const href = viewPath(record.onto ?? record.align_to);
  const other =
    parent || earlier
      ? element("a", { class: "link", href }, "an earlier map")
      : "a map that has been removed";
  if (placed) {
    const rows = counted(input.vertices - placed.unplaced, "new row");
    return [
      `${rows} placed on `,
      other,
      ` of ${vertices(placed.onto_vertices)}. The figures and the clusters below are that map's.`,
    ];
  }
  if (!aligned) return null;
  const [shared, added, removed] = [aligned.shared, aligned.added, aligned.removed].map(whole);
  return ["Held to ", other, `. Vertices: ${shared} shared, ${added} added, ${removed} removed.`];
}

function reading({ vertices: size, edges, directed, k, components, search, graph }) {
  const links = directed ? counted(edges, "directed edge") : counted(edges / 2, "undirected edge");
  const pieces = components === 1 ? "one connected piece" : `${whole(components)} components`;
  const approximate = search && !search.exact;
  return [
    `The graph has ${vertices(size)} and ${links} in ${pieces}${k ? `, with k = ${k}` : ""}.`,
    graph && `${GRAPH_KINDS[graph.kind] ?? ""} ${graph.reason}`,
    approximate && `An approximate search found ${percent(search.recall)} of the true neighbours.`,
  ];
}

function recovery(directed) {
  if (directed?.expected_correct == null) return directed?.reason;
  return `Who lists whom was recovered, with about ${percent(directed.expected_correct)} right.`;
}
