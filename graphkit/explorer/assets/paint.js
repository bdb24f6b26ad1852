// The map as a picture: its dots, the communities' labels, and the picked account.
import { projection } from "./camera.js";
import { INK, MUTED, WHITE } from "./colours.js";
import { data } from "./data.js";
import { paintDots } from "./dots.js";
import { shortened } from "./format.js";
import { communityLabels, LABEL_HEIGHT, LONGEST_NAME, labelAt } from "./map-labels.js";
import { state } from "./state.js";

const RING = 8;
export const FONT = getComputedStyle(document.body).fontFamily;

function paintLabel(context, { text, x, y, width, row }, size) {
  const weak = row?.weak;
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

/** From the edge of a label to the dot that it stands for. */
function paintLine(context, { x, y, width, anchor }) {
  const [right, down] = [anchor.x - x, anchor.y - y];
  const inside = Math.min(
    (width / 2 - 3) / Math.abs(right),
    (LABEL_HEIGHT / 2 - 2) / Math.abs(down),
  );
  Object.assign(context, { strokeStyle: INK, lineWidth: 0.7 });
  context.beginPath();
  context.moveTo(x + inside * right, y + inside * down);
  context.lineTo(anchor.x, anchor.y);
  context.stroke();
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
  const labels = communityLabels(context, size, taken);
  for (const label of labels.filter(({ anchor }) => anchor)) {
    paintLine(context, label);
  }
  for (const label of labels) {
    paintLabel(context, label, size);
  }
}
