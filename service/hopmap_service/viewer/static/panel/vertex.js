// The panel of the locked vertex: its values, whom it lists, who lists it, and their matrices.

import { byId, fill } from "../dom.js";
import { state, update, watch, watchAsync } from "../view/state.js";
import { percent, rounded, whole } from "../words.js";
import { facts } from "./facts.js";
import { loadCircle, matrices } from "./matrices.js";

const FIRST_MENTIONS = 24;
/** A recovered link that is less likely than this to be right is drawn as a doubt. */
const DOUBTFUL = 0.8;

export function mountVertex(job, images, mentions, visit) {
  const slider = byId("count");
  slider.oninput = () => update({ count: slider.value === slider.max ? null : +slider.value });
  byId("unlock").onclick = () => update({ locked: null });
  byId("approach").onclick = () => visit(state.locked);
  let shown = null;

  function showCount() {
    slider.value = state.count ?? slider.max;
    byId("count-shown").value = `${slider.value} of ${slider.max}`;
    byId("lists")
      .querySelectorAll(".mention")
      .forEach((mention, at) => mention.classList.toggle("unlit", at >= slider.value));
  }

  function showName() {
    const title = shown?.labels[state.title];
    byId("vertex-id").textContent = title ?? shown?.id;
    byId("vertex-subtitle").textContent = title ? shown.id : "";
  }

  function showNeighbors(id, neighbors) {
    byId(`${id}-total`).textContent = whole(neighbors.length);
    fill(byId(id), mentions(neighbors.map(withRemark), FIRST_MENTIONS));
  }

  function show({ vertex, circle }) {
    const panel = byId("panel");
    const hadFocus = panel.contains(document.activeElement);
    byId("overview").hidden = Boolean(vertex);
    byId("vertex").hidden = !vertex;
    // The focused button is about to go, which would send the keyboard back to the page's start.
    if (hadFocus && vertex !== shown) panel.focus({ preventScroll: true });
    if (vertex !== shown) panel.scrollTop = 0;
    shown = vertex;
    if (!vertex) return;

    showName();
    fill(byId("vertex-image"), images?.canvases([vertex.row]));
    fill(byId("facts"), facts(job, vertex));
    const [first] = [...vertex.lists, ...vertex.listed_by];
    byId("order").textContent = orderOf(vertex.lists);
    byId("recovered").hidden = first?.confidence == null;
    showNeighbors("lists", vertex.lists);
    showNeighbors("listed-by", vertex.listed_by);
    byId("copy").hidden = !vertex.copy_of;
    fill(byId("original"), vertex.copy_of && mentions([vertex.copy_of], 1));
    byId("listers").hidden = Boolean(vertex.isPlaced);
    byId("laplacian").hidden = circle.length < 2;
    fill(byId("matrices"), matrices(circle, mentions));
    slider.max = vertex.lists.length;
    showCount();
  }

  async function load() {
    const vertex = await job.vertex(state.locked);
    return { vertex, circle: vertex && (await loadCircle(job, vertex)) };
  }

  watchAsync(["locked"], load, show);
  watch(["count"], showCount);
  watch(["title"], showName);
  // "And 30 more" adds mentions that the slider has not dimmed yet.
  byId("lists").onclick = showCount;
}

function orderOf([first]) {
  if (!first) return "";
  const isOrdered = first.distance != null || first.rank != null;
  return isOrdered ? "nearest first" : "in no order: the input gives none";
}

function withRemark(neighbor) {
  const { distance, confidence } = neighbor;
  const parts = [
    distance != null && rounded(distance),
    confidence != null && percent(Math.floor(100 * confidence) / 100),
  ];
  return {
    ...neighbor,
    remark: parts.filter(Boolean).join(" · ") || null,
    isDoubtful: confidence != null && confidence < DOUBTFUL,
  };
}
