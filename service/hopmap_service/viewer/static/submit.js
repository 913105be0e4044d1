// Sending a form as a job, once only however often it is tried, and following the job to its end.

import { address, Problem, refusal } from "./api.js";
import { follow, progressBar } from "./progress.js";

const CANCELLED = "The upload was cancelled.";

/** The last form that got no answer. The service may have made a job of it all the same. */
let unanswered = null;

/** `fields` are [name, text or File] pairs. Resolves to the job once it has succeeded. */
export async function runJob(fields, { container, name, onAccepted }) {
  const bar = progressBar(container, name);
  try {
    const job = await submit(fields, bar);
    onAccepted?.();
    return await follow(job, bar);
  } finally {
    bar.remove();
  }
}

async function submit(fields, bar) {
  const values = fields.flat();
  const isRepeat =
    unanswered?.values.length === values.length &&
    unanswered.values.every((value, at) => value === values[at]);
  const key = isRepeat ? unanswered.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
  bar.show("Reading", 0);
  for (const file of values.filter((value) => value instanceof File)) {
    await checkUnchanged(file, bar.signal);
  }
  unanswered = { values, key };
  const job = await upload(fields, key, bar);
  unanswered = null;
  return job;
}

/**
 * A browser cannot send a file that has changed since it was chosen: Chromium fails as if the
 * network had, and Firefox announces the old length. Only reading it through shows that in both.
 */
async function checkUnchanged(file, signal) {
  let size = 0;
  const counter = new WritableStream({ write: ({ length }) => void (size += length) });
  await file
    .stream()
    .pipeTo(counter, { signal })
    .catch(() => (size = NaN));
  if (signal.aborted) throw new Error(CANCELLED);
  if (size !== file.size) {
    throw new Error(`'${file.name}' has changed or moved since it was chosen. Choose it again.`);
  }
}

// Of the two ways to send a request, only XMLHttpRequest tells how much has been sent.
function upload(fields, key, { signal, show }) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const body = new FormData();
  fields.forEach(([name, value]) => body.append(name, value));
  const call = Object.assign(new XMLHttpRequest(), {
    responseType: "json",
    onload: () =>
      call.status < 300 ? resolve(call.response) : reject(refusal(call.status, call.response)),
    onerror: () => reject(new Problem(0)),
    onabort: () => reject(new Error(CANCELLED)),
  });
  signal.onabort = () => call.abort();
  // Once all is sent there will be a job, and it is the job that must be cancelled.
  call.upload.onload = () => (signal.onabort = null);
  call.upload.onprogress = ({ loaded, total }) => show("Uploading", loaded / total);
  show("Uploading", 0);
  call.open("POST", address("v1/jobs"));
  call.setRequestHeader("Idempotency-Key", key);
  call.send(body);
  return promise;
}
