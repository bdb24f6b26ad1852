// The view, kept in the page's address. What an address gets wrong stays as the page opens.
import { cameraAt } from "./camera.js";
import { colourChoices, currentColouring } from "./colourings.js";
import { otherOpinions } from "./comparison.js";
import { named, resolutionOf, rowOf } from "./data.js";
import { OPENING, state, update, watch } from "./state.js";

const CAMERA_REST = 200; // milliseconds; browsers limit how often the address may change
const NOTICE_LIFE = 2000; // milliseconds

function wholeNumber(text) {
  return /^\d+$/.test(text) ? Number(text) : null;
}

function readCamera(text) {
  const numbers = (text ?? "").split("_").map(Number);
  return numbers.length === 3 && numbers.every(Number.isFinite) ? cameraAt(...numbers) : null;
}

function readPick(fields, resolution) {
  const account = [...named.values()].find(({ id }) => id === fields.get("account")) ?? null;
  if (account) {
    return { account, community: resolution.labels[account.point] };
  }
  const community = wholeNumber(fields.get("community"));
  const exists = resolution.key === fields.get("labels") && rowOf(resolution, community);
  return { account, community: exists ? community : 0 };
}

function read() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const resolution = resolutionOf(fields.get("labels")) ?? OPENING.resolution;
  const colour = colourChoices().find(({ key }) => key === fields.get("colour"));
  update({
    resolution,
    ...readPick(fields, resolution),
    colour: colour?.key ?? OPENING.colour,
    only: wholeNumber(fields.get("only")),
    against: otherOpinions(resolution).find(({ key }) => key === fields.get("against")) ?? null,
    sort: fields.get("sort") ?? OPENING.sort,
    descending: fields.get("order") === "descending",
    camera: readCamera(fields.get("map")),
  });
  if (!currentColouring().classes[state.only]?.label) {
    update({ only: null });
  }
}

function write() {
  const { camera } = state;
  const fields = Object.entries({
    labels: state.resolution.key,
    community: state.community || null,
    account: state.account?.id,
    colour: state.colour === OPENING.colour ? null : state.colour,
    only: state.only,
    against: state.against?.key,
    sort: state.sort === OPENING.sort ? null : state.sort,
    order: state.descending ? "descending" : null,
    map: camera && `${camera.x.toFixed(0)}_${camera.y.toFixed(0)}_${camera.zoom.toFixed(2)}`,
  });
  const given = fields.filter(([, value]) => value !== null && value !== undefined);
  history.replaceState(null, "", `#${new URLSearchParams(given)}`);
}

export async function copyLink({ target }) {
  write(); // the camera may have moved a moment ago
  try {
    await navigator.clipboard.writeText(location.href);
    target.textContent = "Copied";
    setTimeout(() => {
      target.textContent = "Copy link";
    }, NOTICE_LIFE);
  } catch {
    prompt("The browser keeps this page from the clipboard. Copy the link here:", location.href);
  }
}

export function startAddress() {
  read();
  window.addEventListener("hashchange", read);
  let timer;
  watch(["camera"], () => {
    clearTimeout(timer);
    timer = setTimeout(write, CAMERA_REST);
  });
  const parts = Object.keys(state).filter((part) => part !== "camera" && part !== "renamings");
  watch(parts, write);
}
