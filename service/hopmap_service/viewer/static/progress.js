// Following a job to its end, with a progress bar and a way to cancel.

import { getJson, jobPath, request } from "./api.js";
import { element, link } from "./dom.js";
import { percent } from "./words.js";

const ACTIVITIES = JSON.parse(document.body.dataset.activities);
const RETRY_MS = { first: 250, longest: 4000 };

export const isOpen = (job) => job.status === "queued" || job.status === "running";

/** A bar at the end of `container`. Its `signal` aborts when Cancel is pressed. */
export function progressBar(container, name) {
  const canceller = new AbortController();
  const stage = element("span", { role: "status" });
  const share = element("span", { class: "muted" });
  const bar = element("progress", { "aria-label": "Progress of the job" });
  const cancel = link("Cancel", () => canceller.abort());
  const title = name && element("b", {}, name);
  const node = element("div", { class: "progress" }, title, stage, share, cancel, bar);
  container.append(node);
  return {
    signal: canceller.signal,
    remove: () => node.remove(),
    show(activity, fraction = bar.value) {
      stage.textContent = canceller.signal.aborted ? "Cancelling" : activity;
      bar.value = fraction;
      share.textContent = percent(Math.floor(fraction * 100) / 100);
    },
  };
}

/** Resolves to the job once it has succeeded. The job outlives an outage, so this waits one out. */
export async function follow(job, { signal, show }) {
  const path = jobPath(job.id);
  let pause = RETRY_MS.first;
  while (isOpen(job)) {
    try {
      if (pause === RETRY_MS.first) show(describe(job), job.progress.fraction);
      if (signal.aborted) await request(`${path}/cancel`, { method: "POST" });
      job = await getJson(path, { wait: 0.4 });
      pause = RETRY_MS.first;
    } catch (error) {
      if (error.code === "already_finished") job = await getJson(path);
      else if (!error.mayPass) throw error;
      show("The service does not answer. Still trying");
      await new Promise((resolve) => setTimeout(resolve, pause));
      pause = Math.min(2 * pause, RETRY_MS.longest);
    }
  }
  if (job.status === "cancelled") throw new Error("The job was cancelled.");
  if (job.status === "failed")
    throw Object.assign(new Error(`The job failed: ${job.error.detail}`), { job });
  return job;
}

function describe({ status, progress }) {
  if (status === "queued") return "Waiting for a worker";
  return ACTIVITIES[progress.stage] ?? "Working";
}
