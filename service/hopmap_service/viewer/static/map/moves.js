// Showing the layout that the state asks for, and moving from one to the next.

import { byId } from "../dom.js";
import { watchAsync } from "../view/state.js";
import { vertices } from "../words.js";
import { between, fit, LAYOUT_KEYS, loadView, MOVE_MS } from "./layout.js";

const PAUSE_MS = 400;

export function mountMoves(job, surface, scene, camera, { onMove, onRest }) {
  let view;
  let arrival = Promise.withResolvers();

  function refit() {
    const { width, height } = surface.getBoundingClientRect();
    Object.assign(scene, { width, height, ratio: Math.min(devicePixelRatio, 2) });
    scene.layout = fit(view, width, height);
    camera.follow();
    onRest();
  }

  function moveTo(next) {
    const [last, mine] = [view, arrival];
    view = next;
    byId("strays").textContent = view.strays
      ? `Far outside this view: ${vertices(view.strays)}.`
      : "";
    if (!last) {
      refit();
      mine.resolve();
      return;
    }
    const [from, to] = [scene.layout, fit(view, scene.width, scene.height)];
    const steer = camera.carry(to, isRelated(last, next) && reflection(last, next));
    const step = between(from, to);
    surface.ariaBusy = true;
    d3.select(surface)
      .transition("layout")
      .duration(MOVE_MS)
      .tween("rows", () => (t) => {
        scene.layout = step(t);
        steer(t);
        onMove();
      })
      .on("end", () => {
        refit();
        surface.ariaBusy = false;
        mine.resolve();
      });
  }

  /** Whoever waits for a move that is overtaken waits for the new one. */
  function load() {
    const overtaken = arrival;
    arrival = Promise.withResolvers();
    overtaken.resolve(arrival.promise);
    return loadView(job);
  }

  /** Resolves a moment after the layout that was last asked for has come to rest. */
  async function pause() {
    await arrival.promise;
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }

  new ResizeObserver(() => view && refit()).observe(surface);
  return {
    first: watchAsync(LAYOUT_KEYS, load, moveTo),
    arrival: () => arrival.promise,
    pause,
  };
}

/** Whether two views are so alike that a reader would want to stay with the same vertices. */
const isRelated = (one, other) =>
  ["layout", "rank", "across", "up"].every((key) => one[key] === other[key]);

const reflection = (one, other) =>
  ["mirrored", "flipped"].map((key) => (one[key] === other[key] ? 1 : -1));
