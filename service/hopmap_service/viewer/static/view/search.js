// Search of the ids and the labels, as a combobox: type, move with the arrows, Enter to go there.

import { byId, element, fill } from "../dom.js";
import { vertices } from "../words.js";

export function mountSearch(job, { visit, visitGroup }) {
  const [input, list] = [byId("search"), byId("matches")];
  let finding = Promise.resolve([]);
  let active = 0;

  function setOpen(open) {
    list.hidden = !open;
    input.ariaExpanded = open;
  }

  function activate(position) {
    active = position;
    [...list.children].forEach((option, at) => (option.ariaSelected = at === active));
    input.setAttribute("aria-activedescendant", `match-${active}`);
  }

  async function choose({ row, value, count, rows }) {
    input.value = value;
    setOpen(false);
    return count === 1 ? visit(row) : visitGroup(await rows());
  }

  function option(match, at) {
    const { column, value, count } = match;
    const remark = count === 1 ? column : `${column} · ${vertices(count)}`;
    return element(
      "li",
      { id: `match-${at}`, role: "option", title: value, onclick: () => choose(match) },
      element("span", {}, value),
      column !== "id" && element("small", {}, remark),
    );
  }

  input.oninput = async () => {
    const text = input.value.trim();
    // A search may scan millions of rows, so one runs at a time, and overtaken ones never start.
    const search = () => (text && mine === finding ? job.search(text) : []);
    const mine = (finding = finding.then(search, search));
    const matches = await mine;
    if (mine !== finding) return;
    const nothing = element("li", { class: "muted" }, "No id or label contains that.");
    fill(list, matches.length ? matches.map(option) : nothing);
    activate(0);
    setOpen(Boolean(text));
  };

  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) event.preventDefault();
    if (event.key === "Escape") setOpen(false);
    if (!step && event.key !== "Enter") return;
    const matches = await finding;
    if (!matches.length) return;
    if (step) activate((active + step + matches.length) % matches.length);
    else await choose(matches[active]);
  };

  input.onblur = () => setOpen(false);
  // Keeps the focus in the field, which would otherwise close the list before the click.
  list.onmousedown = (event) => event.preventDefault();
}
