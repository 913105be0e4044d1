// An error that no part of the page caught is shown at its foot for a while.

import { byId, report } from "./dom.js";

const SHOWN_MS = 8000;
const toast = byId("toast");
let timer;

addEventListener("unhandledrejection", ({ reason }) => {
  report(toast, reason);
  clearTimeout(timer);
  timer = setTimeout(() => report(toast, null), SHOWN_MS);
});
