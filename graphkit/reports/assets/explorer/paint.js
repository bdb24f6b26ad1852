// The map as a picture: its dots, the communities' labels, and the picked account.
import { centreOf, projection } from "./camera.js";
import { INK, MUTED, WHITE } from "./colours.js";
import { data } from "./data.js";
import { paintDots } from "./dots.js";
import { shortened } from "./format.js";
import { pickedRow, state } from "./state.js";

const MOST_LABELS = 60;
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
  context.beginPath();
  context.roundRect(left, y - LABEL_HEIGHT / 2, width, LABEL_HEIGHT, 4);
  context.fillStyle = `${WHITE}d9`;
  context.fill();
  context.setLineDash(weak ? [2, 2] : []);
  context.strokeStyle = weak ? MUTED : `${INK}33`;
  context.stroke();
  context.fillStyle = weak ? MUTED : INK;
  context.fillText(text, left + 4, y + 4);
}

/** Named communities first, and then the largest, as far as there is room. */
function communityLabels(context, size, taken) {
  const { left, top } = projection(size);
  const rows = state.community ? [pickedRow()] : state.resolution.rows;
  const labels = [...taken];
  for (const row of rows.toSorted((a, b) => (a.name === null) - (b.name === null))) {
    const point = centreOf(row);
    const [x, y] = [left(data.x[point]), top(data.y[point])];
    if (x > 0 && x < size.width && y > 0 && y < size.height && labels.length < MOST_LABELS) {
      const text = shortened(`${row.community} ${row.name ?? ""}`.trim(), LONGEST_NAME);
      const label = { ...labelAt(context, text, x, y), weak: row.weak };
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
  context.lineWidth = 1;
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
  context.font = `11px ${FONT}`;
  const taken = state.account ? paintAccount(context, size) : [];
  for (const label of communityLabels(context, size, taken)) {
    paintLabel(context, label, size);
  }
}
