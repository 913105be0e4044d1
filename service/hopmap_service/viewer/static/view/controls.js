// The choices around the map: layout, axes, k, colour, titles and thumbnails.

import { byId } from "../dom.js";
import { hasEarlier, isBand, isRepacked } from "../map/layout.js";
import { capitalized } from "../words.js";
import { state, watch } from "./state.js";
import { mountSweep } from "./sweep.js";
import { choices, menu, toggle } from "./widgets.js";

export function mountControls(job, map) {
  choices("layout", job.layouts, capitalized);
  choices("axes", [1, 2], (axes) => `${axes}-D`);
  choices("earlier", [true, false], (earlier) => (earlier ? "Earlier" : "Now"));
  mountSweep(job, map);

  // Choosing for one axis the column of the other swaps the two.
  const axes = d3.range(1, job.axisCount + 1);
  menu("across", axes, String, (axis) => axis === state.up && { up: state.across });
  menu("up", axes, String, (axis) => axis === state.across && { across: state.up });

  const titles = new Map(job.colorings.map(({ name, title }) => [name, title]));
  menu(
    "color",
    [...titles.keys()],
    (name) => titles.get(name),
    () => ({ only: null }),
  );

  toggle("thumbnails").hidden = !job.hasImages;
  ["lasso", "mirrored", "flipped"].forEach(toggle);

  watch(["layout", "axes", "k", "across", "up"], () => {
    const eigenmap = state.layout === "eigenmap";
    byId("axes").hidden = !eigenmap || job.axisCount === 1;
    byId("sweep").hidden = !eigenmap || !job.sweep.length;
    byId("columns").hidden = job.axisCount <= 2;
    byId("up").parentElement.hidden = isBand(job);
    byId("earlier").hidden = !hasEarlier(job);
    byId("layout-note").textContent = [
      isBand(job) && "One dimension: only left and right carry meaning.",
      isRepacked(job) && "Each component is drawn apart.",
    ]
      .filter(Boolean)
      .join(" ");
  });
}
