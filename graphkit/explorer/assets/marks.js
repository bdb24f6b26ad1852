// The small marks that tables, lists and tips share.
import { pickCommunity } from "./actions.js";
import { colourOf, hueOf } from "./colours.js";
import { element } from "./dom.js";
import { count } from "./format.js";
import { HELP } from "./measures.js";
import { titleOf } from "./names.js";

const RANKS = ["Best suggestion", "Second suggestion", "Third suggestion"];

export function swatch(colour) {
  return element("span", { class: "dot", style: `background:${colour}` });
}

export function communityDot(row) {
  const style = `background:${colourOf(row)};border-color:${hueOf(row)}`;
  return element("span", { class: row?.weak ? "dot dashed" : "dot", style });
}

function flag(word) {
  return element("span", { class: "flag", "aria-description": HELP[word] }, word);
}

export function weakMark(row) {
  return row.weak && flag("weak");
}

/** How many accounts a community's leaning rests on, and the graver doubt about it. */
export function leaningBase(row) {
  const doubt = ["thin", "mixed"].find((word) => row[`${word}_leaning`]);
  return element(
    "small",
    {},
    row.leaning !== null && doubt && flag(doubt),
    `of ${count(row.with_leaning)}`,
  );
}

export function rankName(resolution) {
  const hasRivals = resolution.labelling.resolutions.some(({ suggestion }) => suggestion > 1);
  return (hasRivals ? RANKS : ["Suggested"])[resolution.suggestion - 1];
}

export function rankBadge(resolution) {
  const { suggestion } = resolution;
  const attributes = { class: `rank rank-${suggestion}`, "aria-description": rankName(resolution) };
  return (
    suggestion &&
    element("span", attributes, rankName(resolution) === "Suggested" ? "★" : suggestion)
  );
}

export function communityChip(row, figure) {
  return element(
    "button",
    { class: "chip", title: titleOf(row), click: () => pickCommunity(row) },
    communityDot(row),
    weakMark(row),
    figure && element("b", {}, `${figure} `),
    titleOf(row),
  );
}

/** A term that gives its meaning when it is pointed at or has the focus. */
export function explained(term, help) {
  const attributes = { class: "term", tabindex: 0, "aria-description": help, "data-key": help };
  return element("span", attributes, term);
}

export function muted(...children) {
  return element("p", { class: "muted" }, children);
}
