// The map: three canvases over one scene, redrawn as the state changes.

import { byId } from "../dom.js";
import { state, watch, watchAsync } from "../view/state.js";
import { mountCamera } from "./camera.js";
import { dotsLayer } from "./dots.js";
import { mountLasso } from "./lasso.js";
import { marksLayer } from "./marks.js";
import { mountMoves } from "./moves.js";
import { picture } from "./picture.js";
import { mountPointer } from "./pointer.js";
import { Scene } from "./scene.js";
import { drawSpotlight, litNeighbors } from "./spotlight.js";

export function mountMap(job, images) {
  const surface = byId("map");
  const canvases = [...surface.querySelectorAll("canvas")];
  const scene = new Scene(job.ownSize);
  const dots = dotsLayer(canvases[0], scene, () => redraw("dots"));
  const marks = marksLayer(canvases[1], scene, images);
  const drawn = Promise.withResolvers();
  let spotlight = { vertex: null, pointed: null };

  const layers = {
    dots: dots.draw,
    marks: marks.draw,
    spotlight() {
      const context = scene.blank(canvases[2]);
      drawSpotlight(context, scene, spotlight, images);
      drawLasso(context);
    },
  };
  const stale = new Set();

  /** Draw the named layers, or all, once in the next frame. */
  function redraw(...names) {
    if (!scene.isReady) return;
    if (!stale.size) requestAnimationFrame(drawStale);
    (names.length ? names : Object.keys(layers)).forEach((name) => stale.add(name));
  }

  function drawStale() {
    stale.forEach((name) => layers[name]());
    stale.clear();
    drawn.resolve();
  }

  function onMove() {
    dots.hurry();
    redraw();
  }

  async function onRest() {
    if (!scene.isReady) return;
    await marks.choose();
    redraw("marks");
  }

  function restyle() {
    if (!scene.coloring) return;
    scene.faded = fadedRows(scene.coloring);
    redraw();
    onRest();
  }

  async function loadSpotlight() {
    const rows = [state.locked ?? state.hovered, state.hovered];
    const [vertex, pointed] = await Promise.all(rows.map((row) => job.vertex(row)));
    if (vertex) await images?.load([vertex.row, (pointed ?? vertex).row, ...litNeighbors(vertex)]);
    return { vertex, pointed };
  }

  const drawLasso = mountLasso(surface, scene, () => redraw("spotlight"));
  const camera = mountCamera(surface, scene, { onMove, onRest });
  const moves = mountMoves(job, surface, scene, camera, { onMove, onRest });
  moves.first.catch(drawn.reject);
  // While a vertex is locked the thumbnails are dimmed, and would hide its neighbours' dots.
  mountPointer(surface, scene, (point) => (state.locked === null ? marks.rowAt(point) : null));

  watch(["selection", "only", "thumbnails"], restyle);
  watch(["lasso"], () => surface.classList.toggle("lasso", state.lasso));
  watchAsync(["locked", "hovered", "count", "title"], loadSpotlight, (loaded) => {
    spotlight = loaded;
    surface.classList.toggle("hovering", Boolean(loaded.pointed));
    surface.classList.toggle("locked", state.locked !== null);
    redraw("spotlight");
  });

  async function atRest() {
    await Promise.all([drawn.promise, moves.arrival()]);
    surface.scrollIntoView({ block: "nearest" });
  }

  return {
    drawn: drawn.promise.then(() => {
      surface.ariaBusy = false;
      performance.mark("first picture");
    }),
    pause: moves.pause,
    picture: () => picture(canvases, scene),

    recolor(coloring) {
      scene.coloring = coloring;
      restyle();
    },

    async approach(row) {
      const [{ lists }] = await Promise.all([job.vertex(row), atRest()]);
      camera.approach(
        row,
        lists.map((neighbor) => neighbor.row),
      );
    },

    async frame(rows) {
      await atRest();
      camera.frame(rows);
    },
  };
}

function fadedRows({ codes, keys }) {
  const only = keys.findIndex(({ value }) => value === state.only);
  if (only < 0 && !state.selection) return null;
  if (!state.selection) return codes.map((code) => code !== only);
  const faded = new Uint8Array(codes.length).fill(1);
  state.selection.forEach((row) => (faded[row] = 0));
  return faded;
}
