// The map as a picture: its dots, the communities' labels, and the picked account.
import { centreOf, projection } from "./camera.js";
import { INK, MUTED, WHITE } from "./colours.js";
import { data } from "./data.js";
import { paintDots } from "./dots.js";
import { shortened } from "./format.js";
import { pickedRow, state } from "./state.js";

const MOST_LABELS = 40;
const LABEL_HEIGHT = 16;
const LONGEST_NAME = 26;
const RING = 8;
export const FONT = getComputedStyle(document.body).fontFamily;

function overlap(first, second) {
  const across = Math.abs(first.x - second.x) < (first.width + second.width) / 2 + 2;
  return across && Math.abs(first.y - second.y) < LABEL_HEIGHT + 2;
}

function labelAt(context, text, x, y) {
  return { text, x, y, width: context.measureText(text).width + 8 };
}

function paintLabel(context, { text, x, y, width, weak }, size) {
  const left = Math.max(1, Math.min(x - width / 2, size.width - width - 1));
  if (weak) {
    context.setLineDash([2, 2]);
    Object.assign(context, { strokeStyle: MUTED, lineWidth: 1 });
    context.strokeRect(left, y - LABEL_HEIGHT / 2 + 1, width, LABEL_HEIGHT - 2);
    context.setLineDash([]);
  }
  Object.assign(context, { strokeStyle: WHITE, lineWidth: 3.5, lineJoin: "round" });
  context.strokeText(text, left + 4, y + 4);
  context.fillStyle = weak ? MUTED : INK;
  context.fillText(text, left + 4, y + 4);
}

/** Named communities first, and then the largest, as far as there is room. */
function communityLabels(context, size, taken) {
  const { left, top, scale } = projection(size);
  const rows = state.community ? [pickedRow()] : state.resolution.rows;
  const labels = [...taken];
  for (const row of rows.toSorted((a, b) => (a.name === null) - (b.name === null))) {
    const { point, spread } = centreOf(row);
    const wouldHide = spread * scale < LABEL_HEIGHT;
    const lift = wouldHide ? 0.8 * LABEL_HEIGHT + 1.5 * spread * scale : 0;
    const [x, y] = [left(data.x[point]), top(data.y[point]) - lift];
    if (x > 0 && x < size.width && y + lift > 0 && y < size.height && labels.length < MOST_LABELS) {
      const text = shortened(`${row.community} ${row.name ?? ""}`.trim(), LONGEST_NAME);
      const label = { ...labelAt(context, text, x, Math.max(y, LABEL_HEIGHT / 2)), weak: row.weak };
      if (!labels.some((other) => overlap(label, other))) {
        labels.push(label);
      }
    }
  }
  return labels.slice(taken.length);
}

/** Rings the picked account, and returns the room that the ring and its label take. */
function paintAccount(context, size) {
  const { left, top } = projection(size);
  const { point, name } = state.account;
  const [x, y] = [left(data.x[point]), top(data.y[point])];
  if (x < 0 || x > size.width) {
    return [];
  }
  context.beginPath();
  context.arc(x, y, RING, 0, 2 * Math.PI);
  for (const [colour, width] of [
    [WHITE, 5],
    [INK, 2],
  ]) {
    context.strokeStyle = colour;
    context.lineWidth = width;
    context.stroke();
  }
  const label = labelAt(context, shortened(name, LONGEST_NAME), x, y - RING - LABEL_HEIGHT + 4);
  paintLabel(context, label, size);
  return [label, { x, y, width: 2 * RING }];
}

export function paintMap(canvas, size, ratio, colouring) {
  canvas.width = Math.max(1, Math.round(size.width * ratio));
  canvas.height = Math.max(1, Math.round(size.height * ratio));
  const context = canvas.getContext("2d");
  paintDots(context, ratio, colouring);
  context.scale(ratio, ratio);
  context.font = `600 11px ${FONT}`;
  const taken = state.account ? paintAccount(context, size) : [];
  for (const label of communityLabels(context, size, taken)) {
    paintLabel(context, label, size);
  }
}
