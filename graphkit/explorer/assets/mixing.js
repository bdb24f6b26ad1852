// A community's row of the mixing matrix: where the edges that its accounts send lead.
import { data, rowOf } from "./data.js";
import { element } from "./dom.js";
import { count, percent, sum } from "./format.js";
import { communityChip, muted } from "./marks.js";

export const MIXING_TITLE = data.graph === "follows" ? "Whom it follows" : "Whom it retweets";
export const MIXING_HELP =
  "Its row of the mixing matrix, over the edges between kept accounts. By chance, a community " +
  "would get the share of these edges that it gets of all edges.";

function titleOf(target, row) {
  if (!target) {
    return "In no community";
  }
  return target === row ? "Itself" : communityChip(target);
}

function line(title, edges, received, row) {
  const figures = [count(edges), percent(edges / row.sent), percent(received / data.edges)];
  const cells = figures.map((figure) => element("td", { class: "number" }, figure));
  return element("tr", {}, element("td", {}, title), cells);
}

export function describeMixing(row) {
  if (!row.sent) {
    return muted("No edge leads from its accounts to a kept account.");
  }
  const { resolution } = row;
  const toNone = data.edges - sum(resolution.rows.map(({ received }) => received));
  const targets = row.targets.map(([community, edges]) => {
    const target = rowOf(resolution, community);
    return { title: titleOf(target, row), edges, received: target?.received ?? toNone };
  });
  const rest = {
    title: "All others",
    edges: row.sent - sum(targets.map(({ edges }) => edges)),
    received: data.edges - sum(targets.map(({ received }) => received)),
  };
  const lines = [...targets, rest].filter(({ edges }) => edges > 0);
  const headings = ["Edges", "Share", "By chance"].map((each) =>
    element("th", { class: "number" }, each),
  );
  return element(
    "table",
    { id: "mixing" },
    element("thead", {}, element("tr", {}, element("th", {}, "To"), headings)),
    element(
      "tbody",
      {},
      lines.map(({ title, edges, received }) => line(title, edges, received, row)),
    ),
  );
}
