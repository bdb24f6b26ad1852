// The map's dots, written straight into pixels. That is quick without a graphics card.
import { currentCamera, projection } from "./camera.js";
import { channels, FADED } from "./colours.js";
import { data } from "./data.js";
import { state } from "./state.js";

const OPACITY = 0.85;
const LARGEST_RADIUS = 5;
// In random order, so that each colour lies on top as often as it occurs.
const ORDER = shuffled(data.x.length);

/** The numbers below `length`, by Fisher and Yates. The seed is fixed, so a view looks the same. */
function shuffled(length) {
  const order = Uint32Array.from({ length }, (_, point) => point);
  let random = 1;
  for (let last = length - 1; last > 0; last--) {
    random = (random * 48_271) % 2_147_483_647; // Park and Miller's generator
    const other = random % (last + 1);
    [order[last], order[other]] = [order[other], order[last]];
  }
  return order;
}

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

function blend(image, left, top, pixels, { red, green, blue }) {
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

function shade(colour, layer) {
  const [red, green, blue] = channels(colour);
  return { red, green, blue, layer };
}

/** Each point's shade. The last shade is for those outside the pick, which lie lowest. */
function shading({ classes, classOf }) {
  const shades = [
    ...classes.map(({ colour, quiet }) => shade(colour, quiet ? 1 : 2)),
    shade(FADED, 0),
  ];
  const { community, resolution } = state;
  const only = classes[state.only]?.label ? state.only : null;
  const shadeOf = new Uint32Array(ORDER.length);
  for (let point = 0; point < shadeOf.length; point++) {
    const own = classOf(point);
    const inPick = !community || resolution.labels[point] === community;
    shadeOf[point] = inPick && (only === null || own === only) ? own : classes.length;
  }
  return { shades, shadeOf };
}

/** `ratio` is the canvas's pixels for each of the page's. */
export function paintDots(context, ratio, colouring) {
  const { width, height } = context.canvas;
  const image = { width, height, data: new Uint8Array(4 * width * height).fill(255) };
  const { left, top } = projection(image);
  const radius = (0.9 + 90 / Math.sqrt(data.x.length)) * currentCamera().zoom ** 0.3;
  const reach = ratio * Math.min(LARGEST_RADIUS, radius);
  const pixels = stamp(reach);
  const { shades, shadeOf } = shading(colouring);
  for (const layer of [0, 1, 2]) {
    for (const point of ORDER) {
      const own = shades[shadeOf[point]];
      if (own.layer === layer) {
        const x = Math.round(left(data.x[point]));
        const y = Math.round(top(data.y[point]));
        if (x > -reach && x < width + reach && y > -reach && y < height + reach) {
          blend(image, x, y, pixels, own);
        }
      }
    }
  }
  context.putImageData(new ImageData(new Uint8ClampedArray(image.data.buffer), width), 0, 0);
}
