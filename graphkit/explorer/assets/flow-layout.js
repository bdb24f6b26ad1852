// Where the bars and bands of the flow go. A bar's height is its community's whole size.
import { linksOf, rowOf } from "./data.js";
import { sum } from "./format.js";

const LEAST_SLOT = 12; // pixels, for a bar's label
const GAP = 2;
const LEAST_BAND = 0.01; // of the community in the middle
const TELLING_BAND = 0.05; // of the smaller end: a trickle must not bring in a large bar

function barOf(resolution, community, accounts) {
  return { resolution, row: rowOf(resolution, community), accounts, filled: { in: 0, out: 0 } };
}

/** The bars of a neighbouring resolution that share most with the middle ones, and the bands. */
function side(middle, resolution, most) {
  const isCoarser = resolution === middle[0].resolution.coarser;
  const [own, other] = isCoarser ? ["fine", "coarse"] : ["coarse", "fine"];
  const all = linksOf(isCoarser ? resolution.finer : resolution);
  const matters = (bar, link) => {
    const smaller = Math.min(bar.accounts, rowOf(resolution, link[other])?.accounts ?? 0);
    return link.accounts >= Math.max(LEAST_BAND * bar.accounts, TELLING_BAND * smaller);
  };
  const links = middle.flatMap((bar) =>
    all
      .filter((link) => link[own] === bar.row.community && matters(bar, link))
      .map((link) => ({ bar, community: link[other], accounts: link.accounts })),
  );
  const largestFirst = links.toSorted((a, b) => b.accounts - a.accounts);
  const kept = [...new Set(largestFirst.map((link) => link.community))].slice(0, most);
  const bars = new Map();
  for (const community of kept) {
    const shared = sum(links.filter((link) => link.community === community).map((l) => l.accounts));
    // Those in no community are no group, so only the ones that come or go are drawn.
    const accounts = rowOf(resolution, community)?.accounts ?? shared;
    const { bar: beside } = largestFirst.find((link) => link.community === community);
    const place = community ? middle.indexOf(beside) : middle.length;
    bars.set(community, { ...barOf(resolution, community, accounts), place });
  }
  const bands = links
    .filter(({ community }) => bars.has(community))
    .map(({ bar, community, accounts }) => {
      const [from, to] = isCoarser ? [bars.get(community), bar] : [bar, bars.get(community)];
      return { from, to, accounts };
    });
  return { bars: [...bars.values()].sort((a, b) => a.place - b.place), bands };
}

/** Siblings stand together. */
function byParent(rows) {
  const first = (row) => rows.findIndex((other) => other.parent === row.parent);
  return rows.toSorted((a, b) => first(a) - first(b));
}

function slot(bar, scale) {
  return Math.max(LEAST_SLOT, bar.accounts * scale + GAP);
}

function heightOf(bars, scale) {
  return sum(bars.map((bar) => slot(bar, scale)));
}

/** Pixels for each account: the one scale at which every column fits. */
function fittingScale(columns, height) {
  let scale = height / Math.max(...columns.flat().map((bar) => bar.accounts));
  while (columns.some((bars) => heightOf(bars, scale) > height)) {
    scale *= 0.97;
  }
  return scale;
}

/** Columns of bars from coarse to fine, with `rows` in the middle one, and the bands between. */
export function layOutFlow(rows, height) {
  const [{ resolution }] = rows;
  const most = Math.floor(height / LEAST_SLOT) - 3;
  const middle = byParent(rows).map((row) => barOf(resolution, row.community, row.accounts));
  const [before, after] = [resolution.coarser, resolution.finer].map(
    (neighbour) => neighbour && side(middle, neighbour, most),
  );
  const columns = [before?.bars, middle, after?.bars].filter(Boolean);
  const scale = fittingScale(columns, height);
  columns.forEach((bars, column) => {
    let top = (height - heightOf(bars, scale)) / 2;
    for (const bar of bars) {
      const own = bar.accounts * scale;
      Object.assign(bar, { column, height: own, top: top + (slot(bar, scale) - own) / 2 });
      top += slot(bar, scale);
    }
  });
  const bands = [...(before?.bands ?? []), ...(after?.bands ?? [])];
  for (const band of bands.sort((a, b) => a.from.top - b.from.top || a.to.top - b.to.top)) {
    const { from, to } = band;
    band.height = band.accounts * scale;
    band.start = from.top + from.filled.out;
    band.end = to.top + to.filled.in;
    from.filled.out += band.height;
    to.filled.in += band.height;
  }
  return { bars: columns.flat(), bands };
}
