// The map: three canvases over one scene, redrawn as the state changes.

import { byId } from "../dom.js";
import { state, watch, watchAsync } from "../view/state.js";
import { mountCamera } from "./camera.js";
import { dotsLayer } from "./dots.js";
import { mountLasso } from "./lasso.js";
import { between, fit, loadAxes, MOVE_MS } from "./layout.js";
import { marksLayer } from "./marks.js";
import { mountPointer } from "./pointer.js";
import { INK, Scene } from "./scene.js";
import { drawSpotlight, litNeighbors } from "./spotlight.js";

export function mountMap(job, images) {
  const surface = byId("map");
  const canvases = [...surface.querySelectorAll("canvas")];
  const scene = new Scene();
  const drawDots = dotsLayer(canvases[0], scene);
  const marks = marksLayer(canvases[1], scene, images);
  const drawn = Promise.withResolvers();
  let spotlight = { vertex: null, pointed: null };
  let axes;
  let arrival;

  const layers = {
    dots: drawDots,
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

  async function settle() {
    if (!scene.isReady) return;
    await marks.choose();
    redraw("marks");
  }

  function refit() {
    const { width, height } = surface.getBoundingClientRect();
    Object.assign(scene, { width, height, ratio: Math.min(devicePixelRatio, 2) });
    scene.layout = fit(axes, width, height);
    camera.follow();
  }

  function moveTo(loaded) {
    axes = loaded;
    if (!scene.layout) return refit();
    const step = between(scene.layout, fit(axes, scene.width, scene.height));
    surface.ariaBusy = true;
    if (state.camera) camera.reset();
    arrival = d3
      .select(surface)
      .transition("layout")
      .duration(MOVE_MS)
      .tween("rows", () => (t) => {
        scene.layout = step(t);
        redraw();
      })
      .on("end", () => {
        refit();
        surface.ariaBusy = false;
      })
      .end()
      .catch(() => "overtaken by another move");
  }

  function restyle() {
    if (!scene.coloring) return;
    scene.faded = fadedRows(scene.coloring);
    redraw();
    settle();
  }

  async function loadSpotlight() {
    const rows = [state.locked ?? state.hovered, state.hovered];
    const [vertex, pointed] = await Promise.all(rows.map((row) => job.vertex(row)));
    if (vertex) await images?.load([vertex.row, (pointed ?? vertex).row, ...litNeighbors(vertex)]);
    return { vertex, pointed };
  }

  const drawLasso = mountLasso(surface, scene, () => redraw("spotlight"));
  const camera = mountCamera(surface, scene, { onMove: redraw, onRest: settle });
  // While a vertex is locked the thumbnails are dimmed, and would hide its neighbours' dots.
  mountPointer(surface, scene, (point) => (state.locked === null ? marks.rowAt(point) : null));

  new ResizeObserver(() => axes && refit()).observe(surface);
  watchAsync(["layout", "axes", "k", "mirrored", "flipped"], () => loadAxes(job), moveTo).catch(
    drawn.reject,
  );
  watch(["selection", "only", "thumbnails"], restyle);
  watch(["lasso"], () => surface.classList.toggle("lasso", state.lasso));
  watchAsync(["locked", "hovered", "count"], loadSpotlight, (loaded) => {
    spotlight = loaded;
    surface.classList.toggle("hovering", Boolean(loaded.pointed));
    surface.classList.toggle("locked", state.locked !== null);
    redraw("spotlight");
  });

  return {
    drawn: drawn.promise.then(() => {
      surface.ariaBusy = false;
      performance.mark("first picture");
    }),

    recolor(coloring) {
      scene.coloring = coloring;
      restyle();
    },

    async approach(row) {
      const [{ lists }] = await Promise.all([job.vertex(row), drawn.promise, arrival]);
      surface.scrollIntoView({ block: "nearest" });
      camera.approach(
        row,
        lists.map((neighbor) => neighbor.row),
      );
    },

    picture: () => flatten(canvases),
  };
}

function fadedRows({ codes, categories }) {
  const only = categories?.indexOf(state.only) ?? -1;
  if (only < 0 && !state.selection) return null;
  const faded = new Uint8Array(codes.length).fill(1);
  if (state.selection) state.selection.forEach((row) => (faded[row] = 0));
  else codes.forEach((code, row) => (faded[row] = code !== only));
  return faded;
}

/** The canvases as one PNG, as they look on the page. */
function flatten(canvases) {
  const picture = new OffscreenCanvas(canvases[0].width, canvases[0].height);
  const context = picture.getContext("2d");
  context.fillStyle = INK.background;
  context.fillRect(0, 0, picture.width, picture.height);
  for (const canvas of canvases) {
    context.globalAlpha = getComputedStyle(canvas).opacity;
    context.drawImage(canvas, 0, 0);
  }
  return picture.convertToBlob();
}
