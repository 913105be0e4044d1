// Calls to the public API. A failure becomes a Problem, whose message is fit to show.

/** The service may be mounted under a prefix, so every address starts from this file's own. */
export const address = (path) => new URL(`../${path}`, import.meta.url).href;
export const jobPath = (id) => address(`v1/jobs/${id}`);
export const viewPath = (id) => address(`view/${id}`);

export class Problem extends Error {
  /** `status` is 0 if nothing answered. `body` is what the API sent, if it sent anything. */
  constructor(status, body) {
    const silence = "The service does not answer. Check that it is running, then try again.";
    super(body?.detail ?? (status ? `The service answered with status ${status}.` : silence));
    this.code = body?.code;
    this.mayPass = status === 0 || status === 429 || status >= 500;
  }
}

/** The Problem of a reply that is not a success. */
export function refusal(status, body) {
  // The session has ended, and the page will come back as the sign-in form.
  if (status === 401) location.reload();
  return new Problem(status, body);
}

const unanswered = () => Promise.reject(new Problem(0));

/** The body of the reply, as the method of Response that `form` names reads it. */
async function call(form, url, { query, ...options } = {}) {
  const given = Object.entries(query ?? {}).filter(([, value]) => value != null);
  const target = given.length ? `${url}?${new URLSearchParams(given)}` : url;
  const response = await fetch(target, options).catch(unanswered);
  if (response.ok) return response[form]().catch(unanswered);
  throw refusal(response.status, await response.json().catch(() => null));
}

export const getJson = (url, query) => call("json", url, { query });
export const getBytes = (url, query) => call("arrayBuffer", url, { query });
export const request = (url, options) => call("blob", url, options);
