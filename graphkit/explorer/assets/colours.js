// Colours, as #rrggbb.
import { data } from "./data.js";

export const INK = "#1d2430";
export const MUTED = "#667085";
export const NOTHING = "#c9ced6"; // no community, no leaning, no value
export const FADED = "#eceef2"; // outside the pick
export const OTHER = "#59616f";
export const WHITE = "#ffffff";
const PALLOR = 0.6; // of a weak community

export function channels(colour) {
  return [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
}

function mix(first, second, share) {
  const to = channels(second);
  const mixed = channels(first).map((from, at) => Math.round(from + share * (to[at] - from)));
  return `#${mixed.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}

/** The colour at a share of the way through evenly spaced stops. */
export function along(stops, share) {
  const place = share * (stops.length - 1);
  const low = Math.min(Math.floor(place), stops.length - 2);
  return mix(stops[low], stops[low + 1], place - low);
}

export function pale(colour) {
  return mix(colour, WHITE, PALLOR);
}

export function hueOf(row) {
  return row ? data.palette[row.colour] : NOTHING;
}

export function colourOf(row) {
  return row?.weak ? pale(hueOf(row)) : hueOf(row);
}
