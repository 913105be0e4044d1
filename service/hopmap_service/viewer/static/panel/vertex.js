// The panel of the locked vertex: its values, whom it lists, who lists it, and their matrices.

import { byId, element, fill } from "../dom.js";
import { state, update, watch, watchAsync } from "../view/state.js";
import { rounded, whole } from "../words.js";
import { loadCircle, matrices } from "./matrices.js";
import { mentions } from "./mentions.js";

const MOST_MENTIONS = 200;

export function mountVertex(job, images, visit) {
  const slider = byId("count");
  slider.oninput = () => update({ count: slider.value === slider.max ? null : +slider.value });
  byId("unlock").onclick = () => update({ locked: null });
  byId("approach").onclick = () => visit(state.locked);

  function showCount() {
    slider.value = state.count ?? slider.max;
    byId("count-shown").value = `${slider.value} of ${slider.max}`;
    byId("lists")
      .querySelectorAll(".mention")
      .forEach((mention, at) => mention.classList.toggle("unlit", at >= slider.value));
  }

  function show({ vertex, circle }) {
    const panel = byId("panel");
    const hadFocus = panel.contains(document.activeElement);
    byId("overview").hidden = Boolean(vertex);
    byId("vertex").hidden = !vertex;
    panel.scrollTop = 0;
    // The focused button is about to go, which would send the keyboard back to the page's start.
    if (hadFocus) panel.focus({ preventScroll: true });
    if (!vertex) return;

    byId("vertex-id").textContent = vertex.id;
    fill(byId("vertex-image"), images?.canvases([vertex.row]));
    fill(byId("facts"), facts(job, vertex.values));
    const nearestFirst = vertex.lists[0]?.distance != null;
    byId("order").textContent = nearestFirst
      ? "nearest first"
      : "in no order: distances are unknown";
    showNeighbors("lists", vertex.lists, images);
    showNeighbors("listed-by", vertex.listed_by, images);
    fill(byId("matrices"), matrices(circle, images));
    slider.max = vertex.lists.length;
    showCount();
  }

  async function load() {
    const vertex = await job.vertex(state.locked);
    return { vertex, circle: vertex && (await loadCircle(job, vertex)) };
  }

  watchAsync(["locked"], load, show);
  watch(["count"], showCount);
}

function facts(job, values) {
  const percentile = values.density_percentile;
  const pairs = [
    ["Density percentile", percentile == null ? null : whole(percentile)],
    ["Log density", values.log_density],
    ["Radius", values.radius],
    ["Component", job.summary.input.components > 1 ? values.component : null],
    ...job.labels.map((name) => [name, values[name]]),
  ];
  const text = (value) => (typeof value === "number" && value % 1 ? rounded(value) : String(value));
  return pairs
    .filter(([, value]) => value != null)
    .map(([name, value]) =>
      element("div", {}, element("dt", {}, name), element("dd", {}, text(value))),
    );
}

function showNeighbors(id, neighbors, images) {
  const withDistance = (neighbor) => ({
    ...neighbor,
    remark: neighbor.distance == null ? null : rounded(neighbor.distance),
  });
  const more = neighbors.length - MOST_MENTIONS;
  byId(`${id}-total`).textContent = whole(neighbors.length);
  fill(
    byId(id),
    mentions(neighbors.slice(0, MOST_MENTIONS).map(withDistance), images),
    more > 0 && element("p", { class: "muted" }, `and ${whole(more)} more`),
  );
}
