// Where the picked community, or each of the largest, comes from and what it splits into.
import { pickCommunity } from "./actions.js";
import { colourOf, hueOf } from "./colours.js";
import { byId, onResize, refill, rove, shape } from "./dom.js";
import { layOutFlow } from "./flow-layout.js";
import { count, counted, levelName } from "./format.js";
import { muted } from "./marks.js";
import { titleOf } from "./names.js";
import { pickedRow, state, watch } from "./state.js";

const MOST_COMMUNITIES = 7;
const BAR_WIDTH = 10;
const HEADING = 18;
const ROOM_FOR_SIZES = 180; // between two columns whose labels face each other

function drawBand({ from, to, start, end, height }, leftOf) {
  const [left, right] = [leftOf(from.column) + BAR_WIDTH, leftOf(to.column)];
  const middle = (left + right) / 2;
  const thickness = Math.max(0.5, height);
  const [lowStart, lowEnd] = [start + thickness, end + thickness];
  const over = `M${left},${start}C${middle},${start} ${middle},${end} ${right},${end}`;
  const back = `V${lowEnd}C${middle},${lowEnd} ${middle},${lowStart} ${left},${lowStart}Z`;
  return shape("path", { class: "band", d: over + back, fill: colourOf(to.row) });
}

function drawBar({ row, accounts, top, height }, left, isLast, withSize) {
  const rectangle = shape("rect", {
    x: left,
    y: top,
    width: BAR_WIDTH,
    height: Math.max(1, height),
    fill: colourOf(row),
    stroke: row?.weak ? hueOf(row) : null,
  });
  const label = shape(
    "text",
    {
      x: isLast ? left - 4 : left + BAR_WIDTH + 4,
      y: top + height / 2 + 3.5,
      "text-anchor": isLast ? "end" : "start",
    },
    shape("tspan", { class: "own" }, row?.community ?? "none"),
    withSize && ` (${count(accounts)})`,
  );
  if (!row) {
    return shape("g", {}, rectangle, label);
  }
  const attributes = {
    class: "bar",
    role: "button",
    tabindex: -1,
    "data-key": `${row.resolution.key} ${row.community}`,
    "aria-description": `${titleOf(row)}\n${counted(accounts, "account")}${row.weak ? ", weak" : ""}`,
    click: () => pickCommunity(row),
  };
  return shape("g", attributes, rectangle, label);
}

function drawChart(rows, shown) {
  const { clientWidth: width, clientHeight: height } = byId("flow");
  const { bars, bands } = layOutFlow(rows, height - HEADING);
  const last = shown.length - 1;
  const leftOf = (column) => (column * (width - BAR_WIDTH)) / last;
  const withSize = ({ column }) =>
    state.community > 0 && (column !== last - 1 || leftOf(1) >= ROOM_FOR_SIZES);
  const heading = (resolution, column) => {
    const anchor = ["start", "middle", "end"][(2 * column) / last];
    const weight = resolution === state.resolution ? "heading current" : "heading";
    const attributes = { class: weight, x: (column * width) / last, y: -7, "text-anchor": anchor };
    return shape("text", attributes, levelName(resolution));
  };
  return shape(
    "svg",
    { viewBox: `0 ${-HEADING} ${width} ${height}` },
    shown.map(heading),
    bands.map((band) => drawBand(band, leftOf)),
    bars.map((bar) => drawBar(bar, leftOf(bar.column), bar.column === last, withSize(bar))),
  );
}

function draw() {
  const { resolution } = state;
  const shown = [resolution.coarser, resolution, resolution.finer].filter(Boolean);
  const rows = state.community ? [pickedRow()] : resolution.rows.slice(0, MOST_COMMUNITIES);
  let note = rows.length < resolution.rows.length ? `the ${rows.length} largest` : "";
  if (state.community) {
    note = `community ${state.community}`;
  }
  refill(byId("flow-note"), note);
  if (shown.length === 1) {
    refill(byId("flow"), muted(`There is only one ${resolution.labelling.level} to show.`));
    return;
  }
  refill(byId("flow"), drawChart(rows, shown));
  if (!byId("flow").querySelector('[tabindex="0"]')) {
    byId("flow").querySelector(".bar").setAttribute("tabindex", 0);
  }
}

export function startFlow() {
  rove(byId("flow"), ".bar");
  onResize(byId("flow"), draw);
  watch(["resolution", "community", "renamings"], draw);
}
