// The download menu, and the bar that offers a selection.

import { byId, element, fill, save } from "../dom.js";
import { vertices } from "../words.js";
import { state, update, watch } from "./state.js";

export function mountDownloads(job, map) {
  const link = (file, title) =>
    element("a", { href: `${job.path}/${file}`, download: "" }, title, element("code", {}, file));
  const saveView = async () => save(await map.picture(), "view.png");
  const menu = fill(
    byId("downloads"),
    ["csv", "parquet"].map((format) => link(`vertices.${format}`, "Vertices")),
    job.hasEdges && ["csv", "parquet", "mtx"].map((format) => link(`edges.${format}`, "Edges")),
    map && link("plot.png", "Density plot"),
    map && element("button", { onclick: saveView }, "This view", element("code", {}, "view.png")),
  );
  menu.onclick = () => menu.hidePopover();

  byId("save-selection").onclick = async () =>
    save(await job.selectionTable(state.selection), "selection.csv");
  byId("clear-selection").onclick = () => update({ selection: null });
  watch(["selection"], () => {
    byId("selection").hidden = !state.selection;
    byId("selected").textContent = vertices(state.selection?.length ?? 0);
  });
}
