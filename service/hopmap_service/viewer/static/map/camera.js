// Pan and zoom by mouse, wheel, touch, keyboard and buttons, kept in step with `state.camera`.

import { byId } from "../dom.js";
import { sampleRows } from "../view/coloring.js";
import { state, update } from "../view/state.js";
import { startsLasso } from "./lasso.js";
import { MOVE_MS } from "./layout.js";

const ZOOM_RANGE = [0.5, 20_000];
const KEY_STEP = 60;
const PAN_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
/** How much of the map a neighbourhood takes up once approached. */
const CLOSE_UP = 0.4;
/** And a group once framed, without the few strays at each side. */
const FRAMED = { share: 0.6, strays: 0.02 };

export function mountCamera(surface, scene, { onMove, onRest }) {
  const target = d3.select(surface);
  let following = false;

  const zoom = d3
    .zoom()
    .scaleExtent(ZOOM_RANGE)
    .clickDistance(4)
    .filter(
      (event) => scene.isReady && (event.type === "wheel" || !(event.button || startsLasso(event))),
    )
    .on("zoom", ({ transform }) => {
      scene.transform = transform;
      onMove();
    })
    .on("end", () => {
      if (following) return;
      update({ camera: toCamera(scene) });
      onRest();
    });
  target.call(zoom).on("dblclick.zoom", null);

  const glide = (milliseconds) => target.transition().duration(Math.min(milliseconds, MOVE_MS));
  const zoomBy = (factor) => zoom.scaleBy(glide(200), factor);
  const reset = () => glideTo(null);
  const actions = { "+": () => zoomBy(2), "-": () => zoomBy(0.5), 0: reset };
  actions["="] = actions["+"];
  byId("zoom-in").onclick = actions["+"];
  byId("zoom-out").onclick = actions["-"];
  byId("zoom-reset").onclick = reset;

  surface.addEventListener("keydown", (event) => {
    const pan = PAN_KEYS[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey || !(pan || actions[event.key])) return;
    event.preventDefault();
    if (pan) zoom.translateBy(target, ...pan.map((sign) => (sign * KEY_STEP) / scene.transform.k));
    else actions[event.key]();
  });

  function glideTo(camera) {
    // Noted first, so that a resize on the way jumps to the end and not back to the start.
    update({ camera });
    zoom.transform(glide(MOVE_MS), toTransform(scene, camera));
  }

  function jumpTo(camera) {
    following = true;
    zoom.transform(target, toTransform(scene, camera));
    following = false;
  }

  return {
    follow: () => jumpTo(state.camera),

    /** Centre on `row`, close enough to tell `others` apart. */
    approach(row, others) {
      const { x, y, span } = scene.layout;
      if (!Number.isFinite(x[row] + y[row])) return;
      const reach = d3.quantile(others, 0.9, (other) =>
        Math.hypot(x[other] - x[row], y[other] - y[row]),
      );
      const room = (CLOSE_UP * Math.min(scene.width, scene.height)) / 2;
      const scale = reach ? Math.max(room / reach, 1) : scene.transform.k;
      glideTo(tidy([x[row] / span, y[row] / span, scale]));
    },

    /** Fill most of the map with `rows`. */
    frame(rows) {
      const { x, y, span } = scene.layout;
      const some = sampleRows(rows.length).map((at) => rows[at]);
      const [[left, right], [top, bottom]] = [x, y].map((axis) =>
        [FRAMED.strays, 1 - FRAMED.strays].map((p) => d3.quantile(some, p, (row) => axis[row])),
      );
      if (left === undefined) return;
      const size = Math.max((right - left) / scene.width, (bottom - top) / scene.height);
      const scale = size ? Math.max(FRAMED.share / size, 1) : scene.transform.k;
      glideTo(tidy([(left + right) / 2 / span, (top + bottom) / 2 / span, scale]));
    },

    /**
     * Prepare for a move to the layout `to`, and return a function that steers by its progress.
     * With the `signs` of a reflection the view keeps its zoom and its vertices; without, it shows all.
     */
    carry(to, signs) {
      const [from, start] = [scene.layout, toCamera(scene) ?? [0, 0, 1]];
      const middle = [start[0] * from.span, start[1] * from.span];
      let end = null;
      if (signs && state.camera) {
        const row = scene.nearest([scene.width / 2, scene.height / 2], Infinity);
        const place = ({ x, y }) => (Number.isFinite(to.x[row]) ? [x[row], y[row]] : [0, 0]);
        const moved = (at) => place(to)[at] + signs[at] * (middle[at] - place(from)[at]);
        end = tidy([moved(0) / to.span, moved(1) / to.span, start[2]]);
      }
      update({ camera: end });
      const along = d3.interpolate(
        [...middle.map((at) => at / to.span), start[2]],
        end ?? [0, 0, 1],
      );
      return (t) => jumpTo(along(t));
    },
  };
}

// The camera is in units of the layout's span, so it means the same on a screen of any size.
function toCamera({ projection: { scale, left, top }, width, height, layout: { span } }) {
  return tidy([(width / 2 - left) / scale / span, (height / 2 - top) / scale / span, scale]);
}

/** With no more digits than the screen can show, or null for the whole map. */
function tidy([x, y, scale]) {
  const digits = 4 + Math.ceil(Math.log10(scale));
  const camera = [+x.toFixed(digits), +y.toFixed(digits), +scale.toPrecision(4)];
  return String(camera) === "0,0,1" ? null : camera;
}

function toTransform({ width, height, layout: { span } }, camera) {
  const [x, y, scale] = camera ?? [0, 0, 1];
  return d3.zoomIdentity
    .translate(width / 2, height / 2)
    .scale(Math.min(Math.max(scale, ZOOM_RANGE[0]), ZOOM_RANGE[1]))
    .translate(-x * span - width / 2, -y * span - height / 2);
}
