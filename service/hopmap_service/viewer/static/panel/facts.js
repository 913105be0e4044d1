// The values of one vertex. What a stage found is rounded; the user's own are exact.

import { element } from "../dom.js";
import { clusterCaptions } from "../view/clusters.js";
import { capitalized, rounded, whole } from "../words.js";

export function facts(job, { columns, values, labels, isPlaced }) {
  const errors = columns.map(({ error }) => error);
  const isTold = ({ name, role }) =>
    role !== "layout" &&
    !errors.includes(name) &&
    !(isPlaced && name === "in_degree") &&
    (name !== "component" || job.summary.input.components > 1);

  function finding({ name, dtype, error }) {
    const value = values[name];
    if (value === null) return null;
    if (name === "cluster") return clusterCaptions(job)(value);
    if (dtype.startsWith("int")) return whole(value);
    return rounded(value) + (values[error] == null ? "" : ` ± ${rounded(values[error])}`);
  }

  return columns.filter(isTold).flatMap((column) => {
    const isLabel = column.role === "label";
    const text = isLabel ? labels[column.name] : finding(column);
    // To be in no cluster or group is no gap in what is known.
    if (text === null && column.role === "category") return [];
    return element(
      "div",
      { title: column.description || null },
      element("dt", {}, isLabel ? column.title : capitalized(column.title)),
      element("dd", { class: text === null && "missing" }, text ?? "missing"),
    );
  });
}
