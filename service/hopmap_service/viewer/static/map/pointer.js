// Hovering and locking on the map. For the keyboard, the middle of the map is the pointer.

import { state, update } from "../view/state.js";

const REACH = 16;

export function mountPointer(surface, scene, rowAt) {
  const pick = (point) => (scene.isReady ? (rowAt(point) ?? scene.nearest(point, REACH)) : null);
  const toggleLock = (row) => update({ locked: row === state.locked ? null : row });

  surface.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch" || event.buttons || state.lasso) return;
    update({ hovered: pick(d3.pointer(event)) });
  });
  surface.addEventListener("pointerleave", () => update({ hovered: null }));
  surface.addEventListener("click", (event) => toggleLock(pick(d3.pointer(event))));
  surface.addEventListener("keydown", ({ key }) => {
    if (key === "Enter") toggleLock(scene.nearest([scene.width / 2, scene.height / 2], Infinity));
  });
}
