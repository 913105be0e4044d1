// Vertices named in the panel. Pointing at one, here or on the map, lights all its mentions.

import { element } from "../dom.js";
import { state, update, watch } from "../view/state.js";

/** A button for each {row, id}, with its thumbnail and an optional `remark`. */
export function mentions(vertices, images) {
  const thumbnails = images?.canvases(vertices.map(({ row }) => row));
  const mention = ({ row, id, remark }, at) =>
    element(
      "button",
      { class: "mention", "data-row": row, title: id },
      thumbnails?.[at],
      element("span", {}, id),
      remark && element("small", {}, remark),
    );
  return element("div", { class: "mentions" }, vertices.map(mention));
}

export function linkMentions(panel, visit) {
  const rowOf = ({ target }) => {
    const mention = target.closest("[data-row]");
    return mention && +mention.dataset.row;
  };
  for (const type of ["pointerover", "focusin"]) {
    panel.addEventListener(type, (event) => update({ hovered: rowOf(event) }));
  }
  for (const type of ["pointerleave", "focusout"]) {
    panel.addEventListener(type, () => update({ hovered: null }));
  }
  panel.addEventListener("click", (event) => {
    if (event.target.closest(".mention")) visit(rowOf(event));
  });

  watch(["hovered"], () => {
    const lit = `[data-row="${state.hovered}"], [data-column="${state.hovered}"]`;
    for (const node of panel.querySelectorAll(`.lit, ${lit}`)) {
      node.classList.toggle("lit", node.matches(lit));
    }
  });
}
