// The download menu, and the bar that offers a selection.

import { byId, element, fill, save } from "../dom.js";
import { vertices, whole } from "../words.js";
import { state, update, watch } from "./state.js";

export function mountDownloads(job, map) {
  const { links } = job.record;
  const link = (file, title) =>
    element("a", { href: `${job.path}/${file}`, download: "" }, title, element("code", {}, file));
  const saveView = async () => save(await map.picture(), "view.png");
  const menu = fill(
    byId("downloads"),
    ["csv", "parquet"].map((format) => link(`vertices.${format}`, "Vertices")),
    links.clusters && link("clusters.csv", "Clusters"),
    links.edges && ["csv", "parquet", "mtx"].map((format) => link(`edges.${format}`, "Edges")),
    links.plot && link("plot.png", "Density plot"),
    map && element("button", { onclick: saveView }, "This view", element("code", {}, "view.png")),
  );
  menu.onclick = () => menu.hidePopover();

  byId("save-selection").onclick = async () =>
    save(await job.selectionTable(state.selection), "selection.csv");
  byId("clear-selection").onclick = () => update({ selection: null });
  watch(["selection"], () => {
    const count = state.selection?.length ?? 0;
    const own = job.parent && state.selection?.filter((row) => row < job.ownSize).length;
    byId("selection").hidden = !state.selection;
    byId("selected").textContent = vertices(count) + (job.parent ? `, ${whole(own)} new` : "");
    byId("save-selection").hidden = own === 0;
  });
}
