// The cards of the examples.

import { address, getJson, request } from "../api.js";
import { byId, element, fill } from "../dom.js";

/** Calls `choose` with the example's source. */
export async function mountExamples(choose) {
  function card({ title, description, credit, file_name, url, options }) {
    const onclick = async () => {
      const file = new File([await request(url)], file_name);
      choose({ parts: [["file", file]], card: button, url, options });
    };
    const button = element(
      "button",
      { class: "card", onclick },
      element("b", {}, title, element("small", {}, "Example")),
      element("span", {}, description),
      element("small", {}, credit),
    );
    return button;
  }
  fill(byId("examples"), (await getJson(address("v1/examples"))).examples.map(card));
}
