// Which part of the map is in view. A camera has a centre, in the map's units, and a zoom.
import { data } from "./data.js";
import { state } from "./state.js";

const MOST_ZOOM = 200;
const ACCOUNT_ZOOM = 4;
const FILL = 0.92; // the share of the window that the whole map takes
const STRAYS = 0.02; // of a community at either side, which its view may leave out
const [WIDTH, HEIGHT] = [data.x, data.y].map((axis) => axis.reduce((a, b) => Math.max(a, b), 1));
const members = new Map();

function clamp(number, low, high) {
  return Math.max(low, Math.min(high, number));
}

export function cameraAt(x, y, zoom) {
  return { x: clamp(x, 0, WIDTH), y: clamp(y, 0, HEIGHT), zoom: clamp(zoom, 1, MOST_ZOOM) };
}

export function currentCamera() {
  return state.camera ?? cameraAt(WIDTH / 2, HEIGHT / 2, 1);
}

/** From the map's units to the pixels of a window of this size. */
export function projection({ width, height }) {
  const camera = currentCamera();
  const scale = FILL * camera.zoom * Math.min(width / WIDTH, height / HEIGHT);
  return {
    scale,
    left: (x) => width / 2 + (x - camera.x) * scale,
    top: (y) => height / 2 - (y - camera.y) * scale,
  };
}

export function panned(size, right, down) {
  const { x, y, zoom } = currentCamera();
  const { scale } = projection(size);
  return cameraAt(x - right / scale, y + down / scale, zoom);
}

/** What is at `left` and `top` stays there. Zooming right out gives the whole map. */
export function zoomed(size, factor, left = size.width / 2, top = size.height / 2) {
  const { x, y, zoom } = currentCamera();
  const wanted = Math.min(zoom * factor, MOST_ZOOM);
  if (wanted <= 1) {
    return null;
  }
  const shift = (1 - zoom / wanted) / projection(size).scale;
  return cameraAt(x + (left - size.width / 2) * shift, y - (top - size.height / 2) * shift, wanted);
}

export function cameraOn(point) {
  return cameraAt(data.x[point], data.y[point], Math.max(ACCOUNT_ZOOM, currentCamera().zoom));
}

/** For each community, its points. */
export function membersOf(resolution) {
  if (!members.has(resolution)) {
    const lists = resolution.rows.map(() => []);
    resolution.labels.forEach((label, point) => {
      lists[label - 1]?.push(point);
    });
    members.set(resolution, lists);
  }
  return members.get(resolution);
}

function quantiles(points, axis, shares) {
  const sorted = new Uint16Array(points.map((point) => axis[point])).sort();
  return shares.map((share) => sorted[Math.floor(share * sorted.length)]);
}

export function cameraAround(row) {
  const points = membersOf(row.resolution)[row.community - 1];
  if (!points.length) {
    return null;
  }
  const [left, right] = quantiles(points, data.x, [STRAYS, 1 - STRAYS]);
  const [low, high] = quantiles(points, data.y, [STRAYS, 1 - STRAYS]);
  const zoom = 0.7 * Math.min(WIDTH / (right - left), HEIGHT / (high - low));
  return cameraAt((left + right) / 2, (low + high) / 2, zoom);
}
