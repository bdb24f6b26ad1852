// The panel beside the map: the picked account and community, or else the resolution.
import { describeAccount } from "./account.js";
import { clearPick } from "./actions.js";
import { cameraAround } from "./camera.js";
import { describeCommunity } from "./community.js";
import { byId, element, refill } from "./dom.js";
import { fullName } from "./format.js";
import { describeResolution } from "./ranking.js";
import { pickedRow, state, update, watch } from "./state.js";

function buttons(row) {
  const zoom = () => update({ camera: cameraAround(row) });
  return element(
    "div",
    { class: "toolbar" },
    element("span", { class: "muted" }, fullName(state.resolution)),
    row && element("button", { click: zoom }, "Zoom to it"),
    element("button", { click: clearPick }, "Clear"),
  );
}

function draw() {
  const { account, resolution } = state;
  const row = pickedRow();
  refill(
    byId("detail"),
    (row || account) && buttons(row),
    account && describeAccount(account),
    row ? describeCommunity(row) : describeResolution(resolution),
  );
}

export function startDetail() {
  watch(["resolution", "community", "account", "colour", "against"], draw);
  watch(["community", "account"], () => byId("detail").scrollTo(0, 0));
}
