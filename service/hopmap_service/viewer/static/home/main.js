// The page /: choose an input, set its options, run the job and go to its map.

import { getJson } from "../api.js";
import { byId, report } from "../dom.js";
import { follow } from "../progress.js";
import "../toast.js";
import { curlCall } from "./curl.js";
import { showRecentJobs } from "./recent.js";
import { mountSources } from "./sources.js";

const form = byId("options");
let source;

/** The form as [name, text or File] pairs, without what was left to its default. */
function fields() {
  const given = [...new FormData(form)].filter(([, value]) => value.name ?? value);
  return [["file", source.file], ...given];
}

function showCurl() {
  byId("curl").textContent = curlCall(fields(), source.url);
}

function choose(chosen) {
  // Options set for one file of the user's often suit the next; those of an example do not.
  if (chosen.options || source?.options) form.reset();
  source = chosen;
  for (const [name, value] of Object.entries(chosen.options ?? {})) {
    form.elements[name].value = String(value);
  }
  form.hidden = false;
  report(byId("error"), null);
  showCurl();
  byId("run").focus();
}

async function run(event) {
  event.preventDefault();
  const body = new FormData();
  fields().forEach(([name, value]) => body.append(name, value));
  byId("run").disabled = true;
  report(byId("error"), null);
  try {
    const job = await follow(getJson("/v1/jobs", { method: "POST", body }), byId("progress"));
    location.assign(`/view/${job.id}`);
  } catch (error) {
    report(byId("error"), error);
    showRecentJobs();
  } finally {
    byId("run").disabled = false;
  }
}

form.oninput = showCurl;
form.onsubmit = run;
// Also fires on the way back from a map, when the page is not loaded afresh.
addEventListener("pageshow", showRecentJobs);
mountSources(choose);
