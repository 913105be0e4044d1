// Following a job to its end, with a progress bar and a way to cancel.

import { getJson, jobPath, request } from "./api.js";
import { element, fill } from "./dom.js";
import { percent } from "./words.js";

const ACTIVITIES = JSON.parse(document.body.dataset.activities);

export const isOpen = (job) => job.status === "queued" || job.status === "running";

/** Show the progress of a job, or of the promise of one, in `container`. Throws unless it succeeds. */
export async function follow(submitted, container) {
  const stage = element("span", { role: "status" }, "Uploading");
  const share = element("span", { class: "muted" });
  const bar = element("progress", { "aria-label": "Progress of the job" });
  const cancel = element("button", { type: "button", class: "link", hidden: true }, "Cancel");
  fill(container, element("div", { class: "progress" }, stage, share, cancel, bar));
  try {
    let job = await submitted;
    cancel.hidden = false;
    cancel.onclick = () => request(`${jobPath(job.id)}/cancel`, { method: "POST" });
    while (isOpen(job)) {
      stage.textContent = describe(job);
      bar.value = job.progress?.fraction ?? 0;
      share.textContent = percent(Math.floor(bar.value * 100) / 100);
      job = await getJson(`${jobPath(job.id)}?wait=0.4`);
    }
    if (job.status === "cancelled") throw new Error("The job was cancelled.");
    if (job.status === "failed") throw new Error(`The job failed: ${job.error.detail}`);
    return job;
  } finally {
    fill(container);
  }
}

function describe({ status, progress }) {
  if (status === "queued") return "Waiting for a worker";
  return ACTIVITIES[progress.stage] ?? "Working";
}
