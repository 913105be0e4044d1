// The job's summary in plain words.

import { byId, element, fill } from "../dom.js";
import { counted, percent, tenths, vertices, whole } from "../words.js";

const MAP_METHODS = {
  mds: "multidimensional scaling",
  ordinal: "ordinal embedding",
  tsne: "t-SNE",
};

export function mountSummary({ summary }) {
  const { input, dimension, density, directed, embedding, warnings } = summary;
  fill(
    byId("figures"),
    dimension && dimensionFigure(dimension),
    embedding && figure("Neighbours kept", percent(embedding.recall), kept(embedding)),
  );
  const warning = ({ message }) => element("p", { class: "warning" }, message);
  fill(byId("warnings"), warnings.map(warning));
  const findings = [...reading(input), recovery(directed), density?.reason];
  fill(
    byId("reading"),
    element("p", {}, findings.filter(Boolean).join(" ")),
    element("p", { class: "muted" }, input.notes.join(" ")),
  );
}

function figure(name, value, remark) {
  return element(
    "div",
    {},
    element("dt", {}, name),
    element("dd", {}, element("b", {}, value), remark),
  );
}

function dimensionFigure({ estimate, low, high, reason }) {
  if (estimate === null) return figure("Dimension", "unknown", reason);
  const range = low !== high && `most likely ${tenths(low)} to ${tenths(high)}`;
  return figure("Dimension", tenths(estimate), range || "degrees of freedom");
}

const kept = ({ method }) => `by ${MAP_METHODS[method] ?? method}`;

function reading({ vertices: size, edges, directed, k, components, search }) {
  const links = directed ? counted(edges, "directed edge") : counted(edges / 2, "undirected edge");
  const pieces = components === 1 ? "one connected piece" : `${whole(components)} components`;
  const approximate = search && !search.exact;
  return [
    `The graph has ${vertices(size)} and ${links} in ${pieces}${k ? `, with k = ${k}` : ""}.`,
    approximate && `An approximate search found ${percent(search.recall)} of the true neighbours.`,
  ];
}

function recovery(directed) {
  if (directed?.expected_correct == null) return directed?.reason;
  return `Who lists whom was recovered, with about ${percent(directed.expected_correct)} right.`;
}
