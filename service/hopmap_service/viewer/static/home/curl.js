// The curl call that submits the same job as the form.

import { address } from "../api.js";

const forShell = (word) =>
  /^[\w@=:,./+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function formPart([name, value]) {
  if (value instanceof File) {
    const path = /[,;"]/.test(value.name) ? JSON.stringify(value.name) : value.name;
    return `-F ${forShell(`${name}=@${path}`)}`;
  }
  // After -F, curl gives these characters a meaning of its own.
  return `${/^[@<("\s]|;|\s$/.test(value) ? "--form-string" : "-F"} ${forShell(`${name}=${value}`)}`;
}

/** `fields` are [name, text or File] pairs. An example is first fetched from `exampleUrl`. */
export function curlCall(fields, exampleUrl) {
  const token = "needsToken" in document.getElementById("curl").dataset;
  const curl = token ? 'curl -H "Authorization: Bearer $HOPMAP_API_TOKEN"' : "curl";
  const submit = [`${curl} ${forShell(address("v1/jobs?wait=60"))}`, ...fields.map(formPart)].join(
    " \\\n  ",
  );
  return exampleUrl ? `${curl} -OJ ${forShell(location.origin + exampleUrl)}\n${submit}` : submit;
}
