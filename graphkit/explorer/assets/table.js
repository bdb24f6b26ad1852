// The table of communities. Its rows are made as they are scrolled to.
import { clearPick, pickCommunity } from "./actions.js";
import { byId, element, onResize, refill, rove } from "./dom.js";
import { pickedRow, state, update, watch } from "./state.js";
import { tableColumns } from "./table-columns.js";

const ROWS_AT_A_TIME = 30;
const list = byId("list");
const body = list.querySelector("tbody");
let columns = [];
let rows = [];

/** Missing values come last, either way. */
function sortedRows() {
  const { read } = columns.find(({ key }) => key === state.sort) ?? {};
  if (!read) {
    return state.resolution.rows;
  }
  const direction = state.descending ? -1 : 1;
  const valued = state.resolution.rows.map((row) => ({ row, value: read(row) }));
  valued.sort(({ value: a }, { value: b }) => {
    if (a === null || b === null) {
      return (a === null) - (b === null);
    }
    return direction * ((a > b) - (a < b));
  });
  return valued.map(({ row }) => row);
}

function classOf({ key, isNumber }) {
  return isNumber ? `${key} number` : key;
}

function drawHeading(column) {
  const { key, title, short, help, isNumber = false } = column;
  const sorted = state.sort === key;
  const direction = state.descending ? "descending" : "ascending";
  const attributes = {
    "data-key": key,
    "aria-description": short ? `${title}. ${help}` : help,
    click: () => update({ sort: key, descending: sorted ? !state.descending : isNumber }),
  };
  const button = element("button", attributes, short ?? title);
  return element("th", { class: classOf(column), "aria-sort": sorted ? direction : null }, button);
}

function drawRow(row) {
  const attributes = {
    class: row.weak ? "weak" : null,
    tabindex: -1,
    "data-key": row.community,
    click: () => (row === pickedRow() ? clearPick() : pickCommunity(row)),
  };
  const cells = columns.map((column) =>
    element("td", { class: classOf(column) }, column.cell(row)),
  );
  return element("tr", attributes, cells);
}

function extendTo(length) {
  body.append(...rows.slice(body.rows.length, length).map(drawRow));
}

/** Keeps rows ready for a whole window below those in view. */
function keepAhead() {
  while (
    body.rows.length < rows.length &&
    list.scrollHeight - list.scrollTop < 2 * list.clientHeight
  ) {
    extendTo(body.rows.length + ROWS_AT_A_TIME);
  }
}

/** The picked row is the one that Tab stops at, and is scrolled into view. */
function markPick() {
  const at = rows.indexOf(pickedRow());
  extendTo(at + ROWS_AT_A_TIME);
  const picked = body.rows[at];
  const stop = body.contains(document.activeElement) ? document.activeElement : picked;
  for (const line of body.rows) {
    line.setAttribute("aria-selected", line === picked);
    line.tabIndex = line === (stop ?? body.rows[0]) ? 0 : -1;
  }
  if (picked) {
    const earliest = picked.offsetTop + picked.offsetHeight - list.clientHeight;
    const latest = picked.offsetTop - body.offsetTop;
    list.scrollTop = Math.max(earliest, Math.min(latest, list.scrollTop));
  }
}

function draw() {
  const earlier = rows[0]?.resolution;
  columns = tableColumns();
  rows = sortedRows();
  const length = earlier === state.resolution ? body.rows.length : ROWS_AT_A_TIME;
  refill(list.querySelector("thead tr"), columns.map(drawHeading));
  refill(body, rows.slice(0, length).map(drawRow));
  if (earlier !== state.resolution) {
    list.scrollTop = 0;
  }
  markPick();
  keepAhead();
}

export function focusTable() {
  body.querySelector('[tabindex="0"]').focus();
}

export function startTable() {
  body.addEventListener("keydown", ({ key }) => {
    if (key === "End") {
      extendTo(rows.length);
    }
  });
  rove(body, "tr");
  list.addEventListener("scroll", keepAhead);
  onResize(list, keepAhead);
  watch(["resolution", "colour", "against", "sort", "descending", "renamings"], draw);
  watch(["community"], markPick);
}
