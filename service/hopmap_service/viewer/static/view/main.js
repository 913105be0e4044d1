// The page /view/{id}: wait for the job, then put its parts together.

import { getJson, jobPath } from "../api.js";
import { byId, report } from "../dom.js";
import { mountMap } from "../map/map.js";
import { mountDensity } from "../panel/density.js";
import { linkMentions } from "../panel/mentions.js";
import { mountSummary } from "../panel/summary.js";
import { mountVertex } from "../panel/vertex.js";
import { follow } from "../progress.js";
import "../toast.js";
import { headline } from "../words.js";
import { keepInAddress } from "./address.js";
import { loadColoring } from "./coloring.js";
import { mountControls } from "./controls.js";
import { mountDownloads } from "./downloads.js";
import { Images } from "./images.js";
import { Job } from "./job.js";
import { mountLegend } from "./legend.js";
import { mountSearch } from "./search.js";
import { state, update, watchAsync } from "./state.js";

async function show(job) {
  update({ layout: job.layouts[0], color: job.hasDensity ? "log_density" : "in_degree" });
  keepInAddress(job);
  const title = [job.name, headline(job.summary)].filter(Boolean).join(" · ");
  byId("headline").textContent = title;
  document.title = `${title} · hopmap`;
  document.body.dataset.page = job.layouts.length ? "map" : "no-map";

  const images = job.hasImages ? new Images(job) : null;
  const map = job.layouts.length ? mountMap(job, images) : null;
  const visit = (row) => {
    update({ locked: row });
    map?.approach(row);
  };
  mountSummary(job);
  mountVertex(job, images, visit);
  mountSearch(job, visit);
  mountDownloads(job, map);
  linkMentions(byId("panel"), visit);
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || target.matches("[type=search], :popover-open *")) return;
    update({ locked: null, hovered: null, selection: null, lasso: false });
  });

  if (map) {
    mountControls(job);
    const showLegend = mountLegend(job);
    await watchAsync(
      ["color"],
      () => loadColoring(job, state.color),
      (coloring) => {
        map.recolor(coloring);
        showLegend(coloring);
      },
    );
    await map.drawn;
  }
  if (job.hasDensity) await mountDensity(job, images);
}

try {
  const record = await getJson(jobPath(location.pathname.split("/").pop()));
  await show(await Job.open(await follow(record, byId("progress"))));
} catch (error) {
  document.body.dataset.page = "failed";
  report(byId("error"), error);
}
