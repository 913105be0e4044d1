// The list of all jobs, a page at a time, refreshed while any on the page is open.

import { address, getJson, jobPath, request, viewPath } from "../api.js";
import { byId, element, fill, link } from "../dom.js";
import { inFormTerms } from "../messages.js";
import { isOpen } from "../progress.js";
import { headline, moment, percent } from "../words.js";

const PAGE = 10;
const REFRESH_MS = 2000;
const TYPING_MS = 200;

/** `offerJobs` hears of the finished maps. Returns a function that refreshes the list. */
export function mountJobs(runAgain, offerJobs) {
  const [list, search, newer, older] = ["jobs", "job-search", "newer", "older"].map(byId);
  /** The cursor of each page so far; the last is the page shown. */
  let cursors = [null];
  let rows = new Map();
  let [timer, turns] = [null, 0];

  async function refresh(wanted = cursors) {
    clearTimeout(timer);
    const turn = ++turns;
    const text = search.value.trim();
    const { jobs, next_cursor } = await loadPage(text, wanted.at(-1), () => turn === turns);
    if (turn !== turns) return;
    if (!jobs.length && wanted.length > 1) return refresh(wanted.slice(0, -1));
    cursors = wanted;
    show(jobs);
    offerJobs(jobs.filter(({ status, onto }) => status === "succeeded" && !onto));
    byId("all-jobs").hidden = !jobs.length && !text;
    byId("no-jobs").hidden = jobs.length > 0;
    byId("pages").hidden = cursors.length === 1 && !next_cursor;
    [newer.disabled, older.disabled] = [cursors.length === 1, !next_cursor];
    older.onclick = () => refresh([...wanted, next_cursor]);
    if (jobs.some(isOpen)) refreshSoon();
  }

  function refreshSoon() {
    timer = setTimeout(() => refresh().catch(refreshSoon), REFRESH_MS);
  }

  /** A row stays while its job's status does, so that a refresh leaves the focus where it is. */
  function show(jobs) {
    const key = ({ id, status }) => `${id} ${status}`;
    rows = new Map(jobs.map((job) => [key(job), rows.get(key(job)) ?? row(job)]));
    const nodes = [...rows.values()];
    const isSame = nodes.length === list.children.length && nodes.every((n) => n.isConnected);
    if (!isSame) fill(list, nodes);
    jobs.forEach((job, at) => fill(nodes[at].querySelector(".outcome"), outcome(job)));
  }

  async function remove({ id, name }) {
    if (!confirm(`Remove ${name ?? "this job"} and its result? This cannot be undone.`)) return;
    await request(jobPath(id), { method: "DELETE" }).finally(refresh);
  }

  function row(job) {
    const tags = job.tags.map((tag) => element("small", {}, ` #${tag}`));
    const summary = element(
      "a",
      { href: viewPath(job.id) },
      element("span", { class: `status ${job.status}` }, job.status),
      element("b", { title: job.name }, job.name ?? "JSON request", tags),
      element("span", { class: "muted outcome" }),
      element("time", { class: "muted", datetime: job.created_at }, moment(job.created_at)),
    );
    const actions = [link("Run again", () => runAgain(job)), link("Remove", () => remove(job))];
    return element("li", {}, summary, actions);
  }

  newer.onclick = () => refresh(cursors.slice(0, -1));
  search.oninput = () => {
    clearTimeout(timer);
    turns++;
    timer = setTimeout(() => refresh([null]), TYPING_MS);
  };
  return () => refresh();
}

/** The service looks at only so many jobs a call, so a search may take several to fill a page. */
async function loadPage(text, cursor, isWanted) {
  const jobs = [];
  do {
    const query = { search: text.replace(/^#/, "") || null, limit: PAGE - jobs.length, cursor };
    const page = await getJson(address("v1/jobs"), query);
    jobs.push(...page.jobs);
    cursor = page.next_cursor;
  } while (cursor && jobs.length < PAGE && isWanted());
  return { jobs, next_cursor: cursor };
}

function outcome({ status, summary, error, progress }) {
  if (status === "succeeded") return headline(summary);
  return status === "running" ? percent(progress.fraction) : error && inFormTerms(error.detail);
}
