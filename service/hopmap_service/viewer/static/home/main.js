// The page /: choose an input, set its options, run the job and go to its map.

import { getJson, jobPath, viewPath } from "../api.js";
import { byId } from "../dom.js";
import { acceptFiles, guessParts, inputName, onPick } from "../files.js";
import { report } from "../messages.js";
import { runJob } from "../submit.js";
import "../toast.js";
import { curlCall } from "./curl.js";
import { mountExamples } from "./examples.js";
import { mountJobs } from "./jobs.js";
import { chosenOptions, goToField, offerJobs, setOptions, showFolded } from "./options.js";
import { showParts } from "./parts.js";

const [form, drop, button] = ["options", "drop", "run"].map(byId);
const invitation = byId("file-name").textContent;

/**
 * What the form would run: `parts` ([part, File] pairs) and the `card` that they came from. An
 * example adds its `url` and `options`, and an earlier job its `options` and itself as `job`.
 */
let source = { parts: [] };

/** The field that names an earlier job's input, if the service can still get at it. */
function inputOf(job) {
  if (job.keep_input) return ["input_from", job.id];
  return job.source && ["source", job.source];
}

function fields() {
  const { parts, job } = source;
  const input = job && inputOf(job);
  return input ? [input, ...chosenOptions(job.options)] : [...parts, ...chosenOptions()];
}

function show() {
  const { parts, card, job, url } = source;
  const lacksInput = Boolean(job) && !inputOf(job);
  for (const each of document.querySelectorAll(".sources .card")) {
    each.classList.toggle("chosen", each === card);
  }
  byId("file-name").textContent = card === drop ? inputName(parts) : invitation;
  byId("origin").hidden = !job;
  byId("origin").textContent = lacksInput
    ? `The input of ${job.name ?? "that job"} was not kept. Drop it again; these are its options.`
    : `This runs the input of ${job?.name ?? "that job"} again.`;
  button.disabled = lacksInput || Boolean(source.isRunning);
  byId("curl").textContent = curlCall(fields(), url);
  showParts(parts, setParts);
  showFolded();
}

function setParts(parts) {
  source = { ...source, parts, isRunning: false };
  show();
}

/** Nothing that was set for one input applies to the next, unless `keepsOptions`. */
function choose(chosen, keepsOptions = false) {
  if (!keepsOptions) setOptions(chosen.options ?? {});
  source = chosen;
  form.hidden = false;
  report(byId("error"), null);
  show();
  button.focus();
  (button.disabled ? form : button).scrollIntoView({ block: "nearest" });
}

async function chooseFiles(files) {
  const find = (among, { name }) => among.find((file) => file.name === name);
  const old = source.parts.map(([, file]) => file);
  // The same names again are mended files, unless their job has succeeded.
  if (source.card === drop && !source.isDone && files.every((file) => find(old, file))) {
    const parts = source.parts.map(([part, file]) => [part, find(files, file) ?? file]);
    return choose({ parts, card: drop }, true);
  }
  const wasAskedFor = source.job && !inputOf(source.job);
  choose({ parts: guessParts(files), card: drop }, wasAskedFor);
}

function runAgain(job) {
  const { name, tags, align_to, onto } = job;
  choose({ parts: [], job, options: { ...job.options, name, tags, align_to, onto } });
}

/** A job whose input is no longer the chosen one runs on, and ends in the list of jobs. */
async function run(event) {
  event.preventDefault();
  const mine = source;
  const name = inputName(mine.parts) ?? mine.job.name ?? "JSON request";
  mine.isRunning = true;
  report(byId("error"), null);
  show();
  try {
    const running = runJob(fields(), { container: byId("progress"), name, onAccepted: showJobs });
    byId("progress").scrollIntoView({ block: "nearest" });
    const job = await running;
    mine.isDone = true;
    if (source === mine) location.assign(viewPath(job.id));
  } catch (error) {
    if (source !== mine) throw new Error(`'${name}': ${error.message}`);
    report(byId("error"), error, goToField);
  } finally {
    mine.isRunning = false;
    show();
    // The form has already said so if the service does not answer.
    showJobs().catch(() => {});
  }
}

const showJobs = mountJobs(runAgain, offerJobs);
// Choosing what a file is for is no option, and redrawing would lose the choice half made.
form.oninput = ({ target }) => target.name && show();
form.onsubmit = run;
acceptFiles(byId("file"), drop, chooseFiles);
onPick(byId("companions"), async (files) => setParts(guessParts(files, source.parts)));
// Also fires on the way back from a map, when the page is not loaded afresh.
addEventListener("pageshow", () => showJobs());
mountExamples(choose);

const again = new URLSearchParams(location.search).get("again");
if (again) getJson(jobPath(encodeURIComponent(again))).then(runAgain);
