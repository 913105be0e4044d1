// Files from the user: dropped anywhere on the page or picked, and what each of them is for.

export const PARTS = { file: "Input", ids: "Row ids", labels: "Labels" };

const NAMED_LIKE = {
  labels: /label|meta|annot|(?<![a-z])obs(?![a-z])/i,
  ids: /(?<![a-z])ids?(?![a-z])|barcode|names|\.txt$/i,
};

/** Calls `take(files)` for a drop on the page, or a choice in `picker`. `target` lights up. */
export function acceptFiles(picker, target, take) {
  onPick(picker, take);
  // The whole page takes the drop: a near miss would otherwise open the file in the browser.
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      target.classList.toggle("over", type === "dragover");
      if (type === "drop" && event.dataTransfer.files.length) take([...event.dataTransfer.files]);
    });
  }
}

export function onPick(picker, take) {
  picker.onchange = () => {
    const files = [...picker.files];
    // Or choosing the same file again, once mended, would go unnoticed.
    picker.value = "";
    if (files.length) take(files);
  };
}

/** `taken`, and a [part, File] pair for each of `files`, guessed from its name and its size. */
export function guessParts(files, taken = []) {
  const suggested = (file) => Object.keys(NAMED_LIKE).find((p) => NAMED_LIKE[p].test(file.name));
  const sorted = files.toSorted((a, b) => !!suggested(a) - !!suggested(b) || b.size - a.size);
  // Files whose names differ only in their digits are the pieces of one input.
  const shape = ({ name }) => name.replace(/\d+/g, "0");
  const inputs = taken.length ? [] : files.filter((file) => shape(file) === shape(sorted[0]));
  const parts = [...taken, ...inputs.map((file) => ["file", file])];
  for (const file of sorted.filter((each) => !inputs.includes(each)).reverse()) {
    const isFree = (part) => part && !parts.some(([other]) => other === part);
    const part = [suggested(file), "labels", "ids"].find(isFree);
    if (!part) throw new Error("A job takes one input, one file of row ids and one of labels.");
    parts.push([part, file]);
  }
  return parts;
}

export const inputName = (parts) => parts.find(([part]) => part === "file")?.[1].name;
