// Vertices named in the panel. Pointing at one, here or on the map, lights all its mentions.

import { byId, element } from "../dom.js";
import { shortlist } from "../lists.js";
import { state, update, watch, watchAsync } from "../view/state.js";
import { menu } from "../view/widgets.js";

/** Returns a function that lists vertices, each a {row, id} with maybe a `remark`. */
export function mountMentions(job, images, visit) {
  const panel = byId("panel");
  followPointer(panel, visit);

  async function lookUp(buttons) {
    const { title } = state;
    const rows = buttons.map(({ dataset }) => +dataset.row);
    return { buttons, title, titles: await job.titlesOf(rows, title) };
  }

  function retitle({ buttons, title, titles }) {
    if (title !== state.title) return;
    buttons.forEach((button, at) => {
      const { id } = button.dataset;
      button.querySelector("span").textContent = titles[at] ?? id;
      button.title = titles[at] ? `${titles[at]} (${id})` : id;
    });
  }

  menu("title", ["id", ...job.titles.map(({ name }) => name)], String);
  byId("titling").hidden = !job.titles.length;
  watchAsync(["title"], () => lookUp([...panel.querySelectorAll(".mention[data-row]")]), retitle);

  function buttons(vertices) {
    const thumbnails = images?.canvases(vertices.map(({ row }) => row));
    const made = vertices.map(({ row, id, remark, isDoubtful }, at) =>
      element(
        "button",
        { class: isDoubtful ? "mention doubtful" : "mention", "data-row": row, "data-id": id },
        thumbnails?.[at],
        element("span", {}, id),
        remark && element("small", {}, remark),
      ),
    );
    lookUp(made.filter(({ dataset }) => dataset.row)).then(retitle);
    return made;
  }
  return (vertices, first) => shortlist("mentions", vertices, buttons, first);
}

function followPointer(panel, visit) {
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
    if (event.target.closest(".mention[data-row]")) visit(rowOf(event));
  });

  watch(["hovered"], () => {
    const lit = `[data-row="${state.hovered}"], [data-column="${state.hovered}"]`;
    for (const node of panel.querySelectorAll(`.lit, ${lit}`)) {
      node.classList.toggle("lit", node.matches(lit));
    }
  });
}
