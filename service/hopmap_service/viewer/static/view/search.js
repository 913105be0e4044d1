// Search by id, as a combobox: type, move with the arrows, Enter to go there.

import { byId, element, fill } from "../dom.js";

export function mountSearch(job, visit) {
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

  function choose({ row, id }) {
    input.value = id;
    setOpen(false);
    visit(row);
  }

  input.oninput = async () => {
    const search = input.value.trim();
    const mine = (finding = search ? job.ids({ search }) : Promise.resolve([]));
    const matches = await mine;
    if (mine !== finding) return;
    const option = (match, at) =>
      element("li", { id: `match-${at}`, role: "option", onclick: () => choose(match) }, match.id);
    const nothing = element("li", { class: "muted" }, "No id contains that.");
    fill(list, matches.length ? matches.map(option) : nothing);
    activate(0);
    setOpen(Boolean(search));
  };

  input.onkeydown = async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) event.preventDefault();
    if (event.key === "Escape") setOpen(false);
    const matches = await finding;
    if (!matches.length) return;
    if (step) activate((active + step + matches.length) % matches.length);
    if (event.key === "Enter") choose(matches[active]);
  };

  input.onblur = () => setOpen(false);
  // Keeps the focus in the field, which would otherwise close the list before the click.
  list.onmousedown = (event) => event.preventDefault();
}
