// The chosen files, each with what it is taken for, which the user may correct.

import { byId, element, fill, link } from "../dom.js";
import { PARTS } from "../files.js";

/** `parts` are [part, File] pairs. Calls `change` with new ones. */
export function showParts(parts, change) {
  const inputs = parts.filter(([part]) => part === "file");
  const isFree = (part) => !parts.some(([other]) => other === part);

  function row(pair) {
    const [part, file] = pair;
    const isOnlyInput = part === "file" && inputs.length === 1;
    // A file takes the place of the one that had its new part, and gives that one its own.
    const onchange = ({ target: { value } }) => {
      const displaced = parts.find(([other]) => other === value);
      const swapped = (each) => (each === pair ? value : each === displaced ? part : each[0]);
      change(parts.map((each) => [swapped(each), each[1]]));
    };
    const offered = Object.keys(PARTS).filter((other) => !(isOnlyInput && isFree(other)));
    const options = offered.map((other) => new Option(PARTS[other], other, false, other === part));
    return element(
      "li",
      {},
      element("select", { "aria-label": `Use of ${file.name}`, onchange }, options),
      element("span", {}, file.name),
      !isOnlyInput && link("Leave out", () => change(parts.filter((each) => each !== pair))),
    );
  }

  fill(byId("parts"), parts.length > 1 && parts.map(row));
  byId("add").hidden = !parts.length || !Object.keys(PARTS).some(isFree);
}
