// The page /view/{id}: wait for the job, then put its parts together.

import { address, getJson, jobPath } from "../api.js";
import { byId } from "../dom.js";
import { hasEarlier, MOVE_MS } from "../map/layout.js";
import { mountMap } from "../map/map.js";
import { report } from "../messages.js";
import { mountMentions } from "../panel/mentions.js";
import { mountOverview } from "../panel/overview.js";
import { mountVertex } from "../panel/vertex.js";
import { follow, progressBar } from "../progress.js";
import "../toast.js";
import { headline } from "../words.js";
import { keepInAddress } from "./address.js";
import { loadColoring } from "./coloring.js";
import { mountControls } from "./controls.js";
import { mountDownloads } from "./downloads.js";
import { Images } from "./images.js";
import { mountLegend } from "./legend.js";
import { mountPlacing } from "./placing.js";
import { openJob } from "./relatives.js";
import { mountSearch } from "./search.js";
import { state, update, watchAsync } from "./state.js";

/** The first of these that a job has is what it was run to see. */
const FIRST_COLORS = ["log_ratio", "log_density", "cluster", "in_degree"];

async function show(job) {
  update({
    layout: job.layouts[0],
    color: FIRST_COLORS.find((name) => job.found(name)) ?? job.colorings[0]?.name,
    title: job.titles.find((column) => column.names_rows)?.name ?? "id",
  });
  const startsEarlier = !location.hash && MOVE_MS > 0 && hasEarlier(job);
  keepInAddress(job);
  if (startsEarlier) update({ earlier: true });
  const title = [job.name, headline(job.summary)].filter(Boolean).join(" · ");
  byId("headline").textContent = title;
  document.title = `${title} · hopmap`;
  document.body.dataset.page = job.layouts.length ? "map" : "no-map";

  const images = job.hasImages ? new Images(job) : null;
  const map = job.layouts.length ? mountMap(job, images) : null;
  const travel = {
    async visit(row) {
      update({ locked: row });
      await map?.approach(row);
    },
    async visitGroup(rows) {
      update({ selection: rows, only: null, locked: null });
      await map?.frame(rows);
    },
  };
  const mentions = mountMentions(job, images, travel.visit);
  mountVertex(job, images, mentions, travel.visit);
  mountSearch(job, travel);
  mountDownloads(job, map);
  addEventListener("keydown", escape);

  if (map) {
    mountControls(job, map);
    mountPlacing(job);
    const showLegend = mountLegend();
    await watchAsync(
      ["color"],
      () => loadColoring(job, state.color),
      (coloring) => {
        map.recolor(coloring);
        showLegend(coloring);
      },
    );
    await map.drawn;
    if (startsEarlier) map.pause().then(() => update({ earlier: false }));
  }
  // Not awaited: the map stays if a part of the overview cannot be had.
  mountOverview(job, mentions, travel.visitGroup);
}

/** Esc closes what is open, and only with nothing open lets go of the lock and the selection. */
function escape({ key, target }) {
  if (key !== "Escape" || target.matches("[type=search]")) return;
  if (document.querySelector(":popover-open")) return;
  update({ locked: null, hovered: null, selection: null, lasso: false });
}

const bar = progressBar(byId("progress"));
try {
  const record = await getJson(jobPath(location.pathname.split("/").pop()));
  Object.assign(byId("again"), { hidden: false, href: address(`?again=${record.id}`) });
  await show(await openJob(await follow(record, bar).finally(bar.remove)));
} catch (error) {
  bar.remove();
  document.body.dataset.page = "failed";
  report(byId("error"), error);
}
