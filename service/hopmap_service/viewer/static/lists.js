// Long lists of buttons, which say how much they leave out and cost one press of Tab.

import { element } from "./dom.js";
import { whole } from "./words.js";

const MORE_AT_ONCE = 200;
const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

/** The `first` few of `items`, and a button that adds more. `render` takes a slice and its start. */
export function shortlist(className, items, render, first) {
  const list = element("div", { class: className, role: "toolbar" });
  const more = element("button", { class: "more", onclick: () => show(MORE_AT_ONCE)[0].focus() });
  let shown = 0;

  function show(count) {
    const added = render(items.slice(shown, shown + count), shown);
    shown += added.length;
    more.textContent = `and ${whole(items.length - shown)} more`;
    more.remove();
    list.append(...added, ...(shown < items.length ? [more] : []));
    offer(list.firstElementChild);
    return added;
  }

  function offer(chosen) {
    for (const button of list.children) button.tabIndex = button === chosen ? 0 : -1;
  }

  list.addEventListener("focusin", ({ target }) => offer(target));
  list.onkeydown = (event) => {
    const buttons = [...list.children];
    const ends = { Home: 0, End: -1 };
    const next = ends[event.key] ?? buttons.indexOf(event.target) + STEPS[event.key];
    if (Number.isNaN(next)) return;
    event.preventDefault();
    buttons.at(next % buttons.length).focus();
  };
  // A button for one more item would take as much room as the item.
  show(items.length > first + 1 ? first : first + 1);
  return list;
}
