// New rows, dropped on a finished map: they become a job whose map is this one.

import { address, viewPath } from "../api.js";
import { byId, element } from "../dom.js";
import { acceptFiles, guessParts, inputName } from "../files.js";
import { report } from "../messages.js";
import { runJob } from "../submit.js";

export function mountPlacing(job) {
  const parent = job.record.onto ? job.parent : job;
  byId("place").hidden = !parent;
  if (!parent) return;
  const [box, error] = [byId("placing"), byId("placing-error")];

  acceptFiles(byId("new-rows"), byId("frame"), async (files) => {
    report(error, null);
    try {
      const parts = guessParts(files);
      const fields = [...parts, ["onto", parent.id]];
      const placed = await runJob(fields, { container: box, name: inputName(parts) });
      // The two share a map, but not their row numbers.
      const view = new URLSearchParams(location.hash.slice(1));
      view.delete("locked");
      location.assign(`${viewPath(placed.id)}#${view}`);
    } catch (problem) {
      report(error, problem);
      const href = problem.job && address(`?again=${problem.job.id}`);
      if (href) error.append(". ", element("a", { class: "link", href }, "Change its options"));
    }
  });
  error.onclick = () => report(error, null);
}
