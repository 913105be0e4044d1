// Building and finding elements. Children that are strings become text, never markup.

export const byId = (id) => document.getElementById(id);

/** An attribute that is false, null or undefined is left out; `on...` adds a listener. */
export function element(tag, { style, ...attributes } = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  Object.assign(node.style, style);
  return fill(node, ...children);
}

/** Replace the children of `node`. Lists are flattened, and false, null and undefined skipped. */
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(2).filter((child) => child !== false && child != null));
  return node;
}

export const link = (text, onclick) =>
  element("button", { type: "button", class: "link", onclick }, text);

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
