// What a community is made of, by a column of the user's table.
import { valuesOf } from "./colourings.js";
import { data, partOf } from "./data.js";
import { element } from "./dom.js";
import { count, highest, percent, sum } from "./format.js";
import { muted, swatch } from "./marks.js";

export const COMPOSITION_HELP = data.blurred
  ? "Approximate shares of its accounts that have a value. So that none is singled out, unnamed accounts " +
    `count under a value only where ${data.crowd} share it, and give or take one. ` +
    "export --summary has the exact shares."
  : "Shares of its accounts that have a value.";

/** Marks a figure that the page holds only blurred. */
export function roughly(figure) {
  return data.blurred && /^\d/.test(figure) ? `≈${figure}` : figure;
}

/** A count too small to hold a blurred crowd may lack unnamed accounts, so it is not known. */
function withoutWithheld(counts) {
  const listed = counts.slice(0, -1).map((each) => (each < data.crowd - 1 ? null : each));
  return [...listed, sum(counts) - sum(listed) || null];
}

/** A share that is withheld is null. */
export function compositionOf(row, column) {
  const held = partOf(row.resolution.compositions[data.columns.indexOf(column)], row);
  const counts = data.blurred ? withoutWithheld(held) : held;
  const known = sum(counts);
  const parts = valuesOf(column).map((value, at) => ({
    ...value,
    share: known && counts[at] !== null ? counts[at] / known : null,
  }));
  return { parts, known, commonest: known ? highest(parts, ({ share }) => share) : null };
}

export function compositionBar({ parts }) {
  const segment = ({ colour, share }) =>
    share > 0 && element("i", { style: `flex:${share};background:${colour}` });
  return element("span", { class: "stack" }, parts.map(segment));
}

export function describeComposition(row, column) {
  const composition = compositionOf(row, column);
  const { parts, known } = composition;
  if (!known) {
    return muted("Too few of its accounts have a value.");
  }
  const present = parts.filter(({ share }) => share > 0);
  const ordered = column.ordered ? present : present.toSorted((a, b) => b.share - a.share);
  const entry = ({ colour, label, share }) =>
    element("span", {}, swatch(colour), `${label} `, element("b", {}, roughly(percent(share))));
  const base = `${data.blurred ? "about " : ""}${count(Math.min(known, row.accounts))}`;
  return [
    compositionBar(composition),
    element(
      "p",
      { class: "shares" },
      ordered.map(entry),
      element("span", { class: "muted" }, `of ${base} with a value`),
    ),
  ];
}
