// The columns of the table of communities. Each can `read` a row's value, and draw its `cell`.
import { colouredColumn } from "./colourings.js";
import { counterpartOf, secondOpinion } from "./comparison.js";
import { COMPOSITION_HELP, compositionBar, compositionOf, roughly } from "./composition.js";
import { element } from "./dom.js";
import { compact, fixed, percent, shortened } from "./format.js";
import { communityDot, leaningBase, weakMark } from "./marks.js";
import { communityMeasures, HELP } from "./measures.js";
import { accountsOf, nameOf, wordsOf } from "./names.js";
import { state } from "./state.js";

const NUMBER = {
  key: "community",
  title: "#",
  help: "Communities are numbered by size, anew at each level.",
  read: (row) => row.community,
  cell: (row) => [communityDot(row), row.community],
};

const NAME = {
  key: "name",
  title: "Name",
  help: "Your name for it, or else its distinctive words and its characteristic accounts.",
  read: (row) => nameOf(row).toLowerCase() || null,
  cell(row) {
    const own = row.name && element("b", {}, row.name);
    const [first, second] = [own, wordsOf(row), accountsOf(row)].filter(Boolean);
    const nameless = element("span", { class: "muted" }, "no name yet");
    return [element("div", {}, weakMark(row), first ?? nameless), element("small", {}, second)];
  },
};

function ofMeasure(measure) {
  const cell = (row) => [
    measure.format(measure.read(row)),
    measure.key === "leaning" && leaningBase(row),
  ];
  return { ...measure, cell, isNumber: true };
}

function ofOpinion(other) {
  return {
    key: "match",
    title: "Match",
    help: HELP.match,
    isNumber: true,
    read: (row) => counterpartOf(row, other).jaccard,
    cell(row) {
      const { jaccard, row: counterpart } = counterpartOf(row, other);
      return [fixed(jaccard), element("small", {}, counterpart && `with ${counterpart.community}`)];
    },
  };
}

function ofComposition(column) {
  return {
    key: "composition",
    title: shortened(column.name, 10),
    help: `${column.name}, sorted by the share of the commonest value. ${COMPOSITION_HELP}`,
    isNumber: true,
    read: (row) => compositionOf(row, column).commonest?.share ?? null,
    cell(row) {
      const composition = compositionOf(row, column);
      const { commonest, known } = composition;
      if (!commonest) {
        return "–";
      }
      const base = element("small", {}, `of ${roughly(compact(known))}`);
      return [
        element("div", {}, compositionBar(composition), base),
        element("small", {}, `${roughly(percent(commonest.share))} ${commonest.label}`),
      ];
    },
  };
}

/** The last one follows the map's colours. */
export function tableColumns() {
  const measures = communityMeasures(state.resolution).filter(({ key }) => key !== "persistence");
  const columns = [NUMBER, NAME, ...measures.map(ofMeasure)];
  if (state.colour === "disagreement") {
    columns.push(ofOpinion(secondOpinion()));
  } else if (colouredColumn()) {
    columns.push(ofComposition(colouredColumn()));
  }
  return columns;
}
