// Calls to the public API. A failure becomes an Error whose message is fit to show.

export const jobPath = (id) => `/v1/jobs/${id}`;

export async function request(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("The service does not answer. Check that it is running, then try again.");
  });
  if (response.ok) return response;
  // The session has ended, and the page will come back as the sign-in form.
  if (response.status === 401) location.reload();
  const problem = await response.json().catch(() => null);
  throw new Error(problem?.detail ?? `The service answered with status ${response.status}.`);
}

export const getJson = async (path, options) => (await request(path, options)).json();
