// A scale of colours with its numbers: a bar, or a ring if its ends meet.
import { along, INK } from "./colours.js";
import { shape } from "./dom.js";
import { count } from "./format.js";
import { FONT } from "./paint.js";

const WIDTH = 160;
const SLICES = 60;
const RING = { x: WIDTH / 2, y: 56, radius: 33, height: 112 };
const BAR = { margin: 10, y: 10, height: 34 };

function number(value) {
  return count(value).replace("-", "−");
}

/** Both shapes give the place at a share of the way along, and so many pixels outwards. */
function onRing(share, outwards = 0) {
  const angle = 2 * Math.PI * (share - 0.5);
  const radius = RING.radius + outwards;
  return [RING.x + radius * Math.sin(angle), RING.y - radius * Math.cos(angle)];
}

function onBar(share, outwards = 0) {
  return [BAR.margin + share * (WIDTH - 2 * BAR.margin), BAR.y + outwards];
}

function stroke(from, to, colour, width) {
  return shape("path", { d: `M${from}L${to}`, stroke: colour, "stroke-width": width });
}

/** `marks` are values to tick, such as the anchors'. */
export function drawScale({ stops, low, high, circular, marks = [] }) {
  const place = circular ? onRing : onBar;
  const slices = Array.from({ length: SLICES }, (_, at) => {
    const colour = along(stops, (at + 0.5) / SLICES);
    return stroke(place(at / SLICES), place((at + 1.3) / SLICES), colour, 10);
  });
  const ticks = marks.map((value) => {
    const share = (value - low) / (high - low);
    return stroke(place(share, -8), place(share, 6), INK, 1.5);
  });
  const numbers = (circular ? [0, 0.25, 0.5, 0.75] : [0, 0.5, 1]).map((share) => {
    const [x, y] = place(share, circular && share % 0.5 ? 23 : 15);
    const text = circular && share === 0 ? `±${high}` : number(low + share * (high - low));
    return shape("text", { x, y: y + 4, "text-anchor": "middle", fill: INK }, text);
  });
  const { height } = circular ? RING : BAR;
  const style = `font:11px ${FONT}`;
  return shape("svg", { width: WIDTH, height, style, class: "scale" }, slices, ticks, numbers);
}
