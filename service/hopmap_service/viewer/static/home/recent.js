// The list of recent jobs, refreshed while any of them is open.

import { getJson } from "../api.js";
import { byId, element, fill } from "../dom.js";
import { isOpen } from "../progress.js";
import { headline, moment, percent } from "../words.js";

const SHOWN = 8;
const REFRESH_MS = 2000;
let timer;

export async function showRecentJobs() {
  const { jobs } = await getJson(`/v1/jobs?limit=${SHOWN}`);
  fill(byId("jobs"), jobs.map(entry));
  byId("recent").hidden = !jobs.length;
  clearTimeout(timer);
  if (jobs.some(isOpen)) timer = setTimeout(showRecentJobs, REFRESH_MS);
}

function entry(job) {
  const link = element(
    "a",
    { href: `/view/${job.id}` },
    element("span", { class: `status ${job.status}` }, job.status),
    element("b", {}, job.name ?? "JSON request"),
    element("span", { class: "muted" }, outcome(job)),
    element("time", { class: "muted", datetime: job.created_at }, moment(job.created_at)),
  );
  return element("li", {}, link);
}

function outcome({ status, summary, error, progress }) {
  if (status === "succeeded") return headline(summary);
  return status === "running" ? percent(progress.fraction) : error?.detail;
}
