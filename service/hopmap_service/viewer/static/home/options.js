// The fields of the form. None that is set is ever out of sight.

import { byId } from "../dom.js";
import { FIELDS } from "../messages.js";
import { moment } from "../words.js";

const form = byId("options");
const more = byId("more");

const isDefault = (name, value) => String(value ?? "") === String(FIELDS[name]?.default ?? "");

/** [name, text] pairs. An empty field is sent only to undo an option in `inherited`. */
export const chosenOptions = (inherited = {}) =>
  [...new FormData(form)].filter(
    ([name, value]) => value || (name in inherited && !isDefault(name, inherited[name])),
  );

/** Empty the form, then fill in those `options` that differ from their defaults. */
export function setOptions(options) {
  form.reset();
  offerJobs([options.align_to, options.onto].filter(Boolean).map((id) => ({ id, name: id })));
  for (const [name, value] of Object.entries(options)) {
    const field = form.elements.namedItem(name);
    if (field && !isDefault(name, value)) field.value = value;
  }
  more.open = false;
}

/** Add finished jobs to the fields that name one. */
export function offerJobs(jobs) {
  for (const select of form.querySelectorAll("[data-jobs]")) {
    const isNew = ({ id }) => ![...select.options].some(({ value }) => value === id);
    const title = ({ name, created_at }) =>
      [name, created_at && moment(created_at)].filter(Boolean).join(", ");
    select.append(...jobs.filter(isNew).map((job) => new Option(title(job), job.id)));
  }
}

/** Name the folded fields that are set, beside "More options". */
export function showFolded() {
  const fields = [...more.querySelectorAll("[name]")];
  const changed = fields.filter((field) => field.value !== (field.defaultValue ?? ""));
  const titles = changed.map((field) => field.labels[0].firstChild.textContent.trim());
  byId("folded").textContent = titles.length ? `Set: ${titles.join(" · ")}` : "";
}

/** Focus a field, and choose `value` in it if one is given. */
export function goToField(name, value) {
  const field = form.elements.namedItem(name);
  more.open ||= more.contains(field);
  if (value) field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  field.focus();
}
