// Where an input comes from: a dropped file, a chosen one, or an example.

import { getJson, request } from "../api.js";
import { byId, element, fill } from "../dom.js";

/** Calls `choose({file})`, or `choose({file, url, options})` for an example. */
export async function mountSources(choose) {
  const [drop, picker, fileName] = ["drop", "file", "file-name"].map(byId);
  const invitation = fileName.textContent;

  function select(card, source) {
    document.querySelector(".chosen")?.classList.remove("chosen");
    card.classList.add("chosen");
    fileName.textContent = card === drop ? source.file.name : invitation;
    choose(source);
  }

  picker.onchange = () => {
    select(drop, { file: picker.files[0] });
    // Or choosing the same file again, once mended, would go unnoticed.
    picker.value = "";
  };
  // The whole page takes the drop: a near miss would otherwise open the file in the browser.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files") || event.target.type === "file") return;
      event.preventDefault();
      drop.classList.toggle("over", type === "dragover");
      if (type === "drop") select(drop, { file: event.dataTransfer.files[0] });
    });
  }

  function card({ title, description, credit, file_name, url, options }) {
    const onclick = async () => {
      const file = new File([await (await request(url)).blob()], file_name);
      select(button, { file, url, options });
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
  fill(byId("examples"), (await getJson("/v1/examples")).examples.map(card));
}
