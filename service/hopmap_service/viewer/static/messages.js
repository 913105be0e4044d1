// The API's messages for people: an option that they name becomes its field in the form.

import { element, fill, link } from "./dom.js";

export const FIELDS = JSON.parse(document.body.dataset.fields);

const NAMES = Object.keys(FIELDS).join("|");
/** Quoted text is the user's own. `key` and `kind` are also words, and count only where set. */
const MENTION = new RegExp(
  String.raw`(?<!\w)(?:'[^']*'|"[^"]*")` +
    String.raw`|\b(?<set>${NAMES})=(?<value>[a-z]+\b)?` +
    String.raw`|(?<=\b(?:as|set|with|another|leave|to) )(?<named>${NAMES})(?=[,;.]|$| (?:to|out|or)\b)` +
    String.raw`|\b(?=[a-z]+_)(?<compound>${NAMES})\b`,
  "g",
);

/** Text and elements. With `goTo(name, value)`, each option is a link that calls it. */
export function inFormTerms(message, goTo) {
  const parts = [];
  let end = 0;
  for (const { 0: mention, index, groups } of message.matchAll(MENTION)) {
    const name = groups.set ?? groups.named ?? groups.compound;
    // Away from the form, k reads better than the title of its field.
    if (!name || (name === "k" && !goTo)) continue;
    const { title, choices } = FIELDS[name];
    const value = Object.hasOwn(choices, groups.value) ? groups.value : undefined;
    const text = value ? `${title}: ${choices[value]}` : title;
    parts.push(
      message.slice(end, index),
      goTo ? link(text, () => goTo(name, value)) : element("b", {}, text),
      groups.set && !value ? ` = ${groups.value ?? ""}` : "",
    );
    end = index + mention.length;
  }
  return [...parts, message.slice(end)];
}

/** Show an error in `node` and bring it into view, or hide `node` if there is no error. */
export function report(node, error, goTo) {
  const isGone = error?.code === "not_found" && /^there is no job/.test(error.message);
  const message = isGone ? "There is no such job. It may have been removed." : error?.message;
  fill(node, error && inFormTerms(message, goTo));
  node.hidden = !error;
  if (error) node.scrollIntoView({ block: "nearest" });
}
