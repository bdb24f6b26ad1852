// The map's dots, written straight into pixels. That is quick without a graphics card.
import { currentCamera, projection } from "./camera.js";
import { channels, FADED } from "./colours.js";
import { data } from "./data.js";
import { state } from "./state.js";

const OPACITY = 0.85;
const LARGEST_RADIUS = 5;
const STRIDE = 1_000_003; // a prime: points are stored from left to right, and drawn in no order

/** The pixels that a dot covers, as offsets from its centre, and how far it covers each. */
function stamp(radius) {
  const reach = Math.ceil(radius);
  const pixels = [];
  for (let down = -reach; down <= reach; down++) {
    for (let right = -reach; right <= reach; right++) {
      const cover = Math.min(1, radius + 0.5 - Math.hypot(right, down));
      if (cover > 0.1) {
        pixels.push({ right, down, cover: OPACITY * cover });
      }
    }
  }
  return pixels;
}

function blend(image, left, top, pixels, [red, green, blue]) {
  const { width, height, data: bytes } = image;
  for (const { right, down, cover } of pixels) {
    const x = left + right;
    const y = top + down;
    if (x >= 0 && x < width && y >= 0 && y < height) {
      const at = 4 * (y * width + x);
      bytes[at] += cover * (red - bytes[at]);
      bytes[at + 1] += cover * (green - bytes[at + 1]);
      bytes[at + 2] += cover * (blue - bytes[at + 2]);
    }
  }
}

/** Points outside the pick lie lowest, and then the quiet ones. Each layer has its colours. */
function layers({ classes, classOf }) {
  const [faded, quiet, loud] = [0, 1, 2].map(() => ({ points: [], colours: [] }));
  const colours = classes.map(({ colour }) => channels(colour));
  const fadedColour = channels(FADED);
  const { labels } = state.resolution;
  const only = classes[state.only]?.label ? state.only : null;
  for (let turn = 0; turn < labels.length; turn++) {
    const point = (turn * STRIDE) % labels.length;
    const own = classOf(point);
    const outside = state.community && labels[point] !== state.community;
    let layer = classes[own].quiet ? quiet : loud;
    if (outside || (only !== null && own !== only)) {
      layer = faded;
    }
    layer.points.push(point);
    layer.colours.push(layer === faded ? fadedColour : colours[own]);
  }
  return [faded, quiet, loud];
}

/** `ratio` is the canvas's pixels for each of the page's. */
export function paintDots(context, ratio, colouring) {
  const { width, height } = context.canvas;
  const image = { width, height, data: new Uint8Array(4 * width * height).fill(255) };
  const { left, top } = projection(image);
  const radius = (0.9 + 90 / Math.sqrt(data.x.length)) * currentCamera().zoom ** 0.3;
  const reach = ratio * Math.min(LARGEST_RADIUS, radius);
  const pixels = stamp(reach);
  for (const { points, colours } of layers(colouring)) {
    points.forEach((point, at) => {
      const [x, y] = [Math.round(left(data.x[point])), Math.round(top(data.y[point]))];
      if (x > -reach && x < width + reach && y > -reach && y < height + reach) {
        blend(image, x, y, pixels, colours[at]);
      }
    });
  }
  context.putImageData(new ImageData(new Uint8ClampedArray(image.data.buffer), width), 0, 0);
}
