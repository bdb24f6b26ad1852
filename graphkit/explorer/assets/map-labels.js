// Where the communities' labels go: on their own dots, or else at the end of a line to one of them.
import { membersOf, projection } from "./camera.js";
import { data } from "./data.js";
import { highest, shortened, sum } from "./format.js";
import { pickedRow, state } from "./state.js";

export const LABEL_HEIGHT = 16;
export const LONGEST_NAME = 26;
const ROOM_FOR_A_LABEL = 5000; // square pixels of the map; with less, labels would hide the dots
const CELL = 8; // pixels
const NEARBY = [-2, -1, 0, 1, 2]; // cells on either side
const ANCHORS = 12; // places that are tried for each community
const OWN_SHARE = 0.7; // of the dots under a label, for it to need no line
const LEAST_UNCOVERED = 3; // times the cells under a label, or it would hide its community
const REACHES = [16, 30, 48, 70]; // pixels from a dot to its label
const DIRECTIONS = [-2, 0, 4, 2, -1, -3, 1, 3].map((eighths) => (eighths * Math.PI) / 4);

export function labelAt(context, text, x, y) {
  return { text, x, y, width: context.measureText(text).width + 8 };
}

function overlap(first, second) {
  const across = Math.abs(first.x - second.x) < (first.width + second.width) / 2;
  return across && Math.abs(first.y - second.y) < LABEL_HEIGHT;
}

/** The dots in view, counted in square cells. */
class Grid {
  constructor(size) {
    const { left, top } = projection(size);
    this.size = size;
    this.columns = Math.ceil(size.width / CELL);
    this.placeOf = (point) => ({ x: left(data.x[point]), y: top(data.y[point]) });
    this.totals = new Uint32Array(this.columns * Math.ceil(size.height / CELL));
    this.cells = Int32Array.from(data.x, (x, point) => this.cellAt(left(x), top(data.y[point])));
    for (const cell of this.cells) {
      if (cell >= 0) {
        this.totals[cell] += 1;
      }
    }
  }

  cellAt(x, y) {
    const inView = x >= 0 && x < this.size.width && y >= 0 && y < this.size.height;
    return inView ? Math.floor(y / CELL) * this.columns + Math.floor(x / CELL) : -1;
  }

  /** For each cell that has some of these points, how many, and one of them. */
  count(points) {
    const counts = new Map();
    for (const point of points.filter((each) => this.cells[each] >= 0)) {
      const entry = counts.get(this.cells[point]) ?? { point, dots: 0 };
      entry.dots += 1;
      counts.set(this.cells[point], entry);
    }
    return counts;
  }

  holds({ x, y, width }) {
    const [across, down] = [width / 2, LABEL_HEIGHT / 2];
    return this.cellAt(x - across, y - down) >= 0 && this.cellAt(x + across, y + down) >= 0;
  }

  /** The cells under a label that it holds, and all the dots and the `own` dots in them. */
  under({ x, y, width }, own) {
    const first = this.cellAt(x - width / 2, y - LABEL_HEIGHT / 2);
    const last = this.cellAt(x + width / 2, y + LABEL_HEIGHT / 2);
    const across = (last - first) % this.columns;
    const cells = [];
    for (let start = first; start <= last; start += this.columns) {
      cells.push(...Array.from({ length: across + 1 }, (_, step) => start + step));
    }
    return {
      cells: cells.length,
      all: sum(cells.map((cell) => this.totals[cell])),
      own: sum(cells.map((cell) => own.get(cell)?.dots ?? 0)),
    };
  }
}

/** Dots in the thick of a community, in cells where it is least mixed with others. */
function anchorsOf(own, grid) {
  const steps = NEARBY.flatMap((down) => NEARBY.map((right) => down * grid.columns + right));
  const around = (cell) => sum(steps.map((step) => own.get(cell + step)?.dots ?? 0));
  const scored = [...own].map(([cell, { point, dots }]) => ({
    point,
    score: around(cell) * (dots / grid.totals[cell]) ** 2,
  }));
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, ANCHORS)
    .map(({ point }) => ({ point, ...grid.placeOf(point) }));
}

function beside(label, anchor) {
  return REACHES.flatMap((reach) =>
    DIRECTIONS.map((angle) => ({
      ...label,
      x: anchor.x + Math.cos(angle) * (reach + (label.width - LABEL_HEIGHT) / 2),
      y: anchor.y + Math.sin(angle) * reach,
      anchor,
    })),
  );
}

/** Undefined if the community is out of view, or there is no room near it. */
function place(label, own, grid, taken) {
  const anchors = anchorsOf(own, grid);
  const isFree = (each) => grid.holds(each) && !taken.some((other) => overlap(each, other));
  const liesOnItsOwn = (each) => {
    const dots = grid.under(each, own);
    return dots.own >= OWN_SHARE * dots.all && own.size >= LEAST_UNCOVERED * dots.cells;
  };
  const upon = anchors
    .map(({ x, y }) => ({ ...label, x, y }))
    .filter(isFree)
    .find(liesOnItsOwn);
  if (upon || !anchors.length) {
    return upon;
  }
  // Of the places that hide the fewest dots, the nearest.
  return highest(beside(label, anchors[0]).filter(isFree), (each) => -grid.under(each, own).all);
}

/** Named communities first, and then the largest. A label with an `anchor` needs a line to it. */
export function communityLabels(context, size, taken) {
  const rows = state.community ? [pickedRow()] : state.resolution.rows;
  const [grid, labels] = [new Grid(size), [...taken]];
  const most = taken.length + (size.width * size.height) / ROOM_FOR_A_LABEL;
  for (const row of rows.toSorted((a, b) => (a.name === null) - (b.name === null))) {
    if (labels.length >= most) {
      break;
    }
    const text = shortened(`${row.community} ${row.name ?? ""}`.trim(), LONGEST_NAME);
    const own = grid.count(membersOf(row.resolution)[row.community - 1]);
    const label = place({ ...labelAt(context, text), row }, own, grid, labels);
    if (label) {
      labels.push(label);
    }
  }
  return labels.slice(taken.length);
}
