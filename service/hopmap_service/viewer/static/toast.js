// An error that no part of the page caught is shown at its foot for a while.

import { Problem } from "./api.js";
import { byId } from "./dom.js";
import { report } from "./messages.js";

const SHOWN_MS = 8000;
const toast = byId("toast");
let timer;

addEventListener("unhandledrejection", (event) => {
  // A fault of the page's own still goes to the console.
  if (event.reason instanceof Problem) event.preventDefault();
  report(toast, event.reason);
  clearTimeout(timer);
  timer = setTimeout(() => report(toast, null), SHOWN_MS);
});
