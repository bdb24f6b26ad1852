// The view, and who redraws when a part of it changes.
import { data, resolutionOf, rowOf } from "./data.js";

export const OPENING = Object.freeze({
  resolution: resolutionOf(data.start),
  community: 0,
  account: null, // a named one: no other can be picked, so none reaches the address
  colour: "community",
  only: null, // the one class of the legend that is shown
  against: null, // a second opinion's resolution; without one, that which agrees best
  sort: "community",
  descending: false,
  camera: null, // without one, the whole map
  renamings: 0,
});

export const state = { ...OPENING };
const watchers = [];

export function watch(parts, draw) {
  watchers.push({ parts, draw });
  draw();
}

export function update(change) {
  const changed = Object.keys(change).filter((part) => change[part] !== state[part]);
  Object.assign(state, change);
  for (const { parts, draw } of watchers) {
    if (parts.some((part) => changed.includes(part))) {
      draw();
    }
  }
}

export function pickedRow() {
  return rowOf(state.resolution, state.community);
}
