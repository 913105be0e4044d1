// W, D and L = D − W of the small graph among a vertex and five of its neighbours.

import { element } from "../dom.js";
import { whole } from "../words.js";

const SIZE = 6;

/** The vertex, then those it lists, and then, if they are too few, those that list it. */
export function loadCircle(job, { row, lists, listed_by }) {
  const neighbors = [...lists.slice(0, SIZE), ...listed_by.slice(0, SIZE)];
  const rows = [...new Set([row, ...neighbors.flatMap((neighbor) => neighbor.row ?? [])])];
  return Promise.all(rows.slice(0, SIZE).map((member) => job.vertex(member)));
}

export function matrices(circle, mentions) {
  const lists = (one, other) => one.lists.some(({ row }) => row === (other.copy_of ?? other).row);
  const W = circle.map((one) => circle.map((other) => +(lists(one, other) || lists(other, one))));
  const D = W.map((links, i) => links.map((_, j) => (i === j ? d3.sum(links) : 0)));
  const L = W.map((links, i) => links.map((link, j) => D[i][j] - link));

  const key = mentions(
    circle.map(({ row, id }) => ({ row, id })),
    SIZE,
  );
  key.classList.add("numbered");
  const tables = [
    table("W", "similarity", W, circle),
    table("D", "degree", D, circle),
    table("L", "= D − W", L, circle),
  ];
  return [key, element("div", { class: "matrices" }, tables)];
}

function table(symbol, name, matrix, circle) {
  const header = (scope, at) =>
    element("th", { scope, "data-row": circle[at].row, title: circle[at].id }, at + 1);
  const cell = (value, i, j) =>
    element(
      "td",
      { class: value === 0 && "zero", "data-row": circle[i].row, "data-column": circle[j].row },
      whole(value),
    );
  const line = (values, i) =>
    element(
      "tr",
      {},
      header("row", i),
      values.map((value, j) => cell(value, i, j)),
    );
  return element(
    "table",
    {},
    element("caption", {}, element("b", {}, symbol), ` ${name}`),
    element(
      "thead",
      {},
      element(
        "tr",
        {},
        element("td"),
        circle.map((_, j) => header("col", j)),
      ),
    ),
    element("tbody", {}, matrix.map(line)),
  );
}
