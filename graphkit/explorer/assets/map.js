// The map on the page, and what the pointer and the keys do to it.
import { describePoint } from "./account.js";
import { clearPick, pickAccount, pickCommunity } from "./actions.js";
import { panned, projection, zoomed } from "./camera.js";
import { currentColouring } from "./colourings.js";
import { data, named } from "./data.js";
import { byId, onKeys, onResize } from "./dom.js";
import { paintMap } from "./paint.js";
import { state, update, watch } from "./state.js";
import { hideTip, showTip } from "./tip.js";

const REACH = 12; // pixels from the pointer to a dot
const LEAST_DRAG = 4;
const KEY_STEP = 60;
const ZOOM_STEP = 1.6;
const canvas = byId("map");
let drawn = true;

export function mapSize() {
  return { width: canvas.clientWidth, height: canvas.clientHeight };
}

function draw() {
  drawn = true;
  canvas.classList.toggle("zoomed", state.camera !== null);
  paintMap(canvas, mapSize(), devicePixelRatio, currentColouring());
  document.body.dataset.ready = true;
}

/** Once for each frame, however often the view changes. */
function drawSoon() {
  if (drawn) {
    drawn = false;
    requestAnimationFrame(draw);
  }
}

function pointUnder({ offsetX, offsetY }) {
  const { left, top } = projection(mapSize());
  let nearest = null;
  let least = REACH ** 2;
  for (let point = 0; point < data.x.length; point++) {
    const distance = (left(data.x[point]) - offsetX) ** 2 + (top(data.y[point]) - offsetY) ** 2;
    if (distance < least) {
      nearest = point;
      least = distance;
    }
  }
  return nearest;
}

function hover(event) {
  const point = pointUnder(event);
  canvas.classList.toggle("pointing", point !== null);
  if (point === null) {
    hideTip();
  } else {
    const { clientX, clientY } = event;
    showTip({ left: clientX + REACH, top: clientY, bottom: clientY }, describePoint(point));
  }
}

function pick(event) {
  const point = pointUnder(event);
  const { resolution } = state;
  if (point === null) {
    clearPick();
  } else if (named.has(point)) {
    pickAccount(named.get(point));
  } else {
    pickCommunity({ resolution, community: resolution.labels[point] });
  }
}

function pan(right, down) {
  update({ camera: panned(mapSize(), right, down) });
}

function zoom(...how) {
  update({ camera: zoomed(mapSize(), ...how) });
}

function listenToPointer() {
  let held = null; // the event at which the map last followed the pointer
  let dragged = false;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    held = event;
    dragged = false;
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!held) {
      hover(event);
    } else if (event.pointerId === held.pointerId) {
      const [right, down] = [event.clientX - held.clientX, event.clientY - held.clientY];
      dragged ||= Math.hypot(right, down) >= LEAST_DRAG;
      if (dragged) {
        hideTip();
        pan(right, down);
        held = event;
      }
    }
  });
  canvas.addEventListener("lostpointercapture", () => {
    held = null;
  });
  canvas.addEventListener("click", (event) => {
    if (!dragged) {
      pick(event);
    }
  });
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(ZOOM_STEP ** (-event.deltaY / 150), event.offsetX, event.offsetY);
  });
}

export function startMap() {
  const zoomIn = () => zoom(ZOOM_STEP);
  const zoomOut = () => zoom(1 / ZOOM_STEP);
  const showAll = () => update({ camera: null });
  byId("zoom-in").addEventListener("click", zoomIn);
  byId("zoom-out").addEventListener("click", zoomOut);
  byId("whole").addEventListener("click", showAll);
  onKeys(canvas, {
    ArrowLeft: () => pan(KEY_STEP, 0),
    ArrowRight: () => pan(-KEY_STEP, 0),
    ArrowUp: () => pan(0, KEY_STEP),
    ArrowDown: () => pan(0, -KEY_STEP),
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: showAll,
  });
  listenToPointer();
  onResize(canvas, drawSoon);
  const parts = ["resolution", "community", "account", "colour", "only", "against", "camera"];
  watch([...parts, "renamings"], drawSoon);
}
