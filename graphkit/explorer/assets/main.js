// Starts every part of the page, and holds the buttons and keys that belong to none.
import { clearPick, moveTo } from "./actions.js";
import { copyLink, startAddress } from "./address.js";
import { startCurves } from "./curves.js";
import { startDetail } from "./detail.js";
import { byId } from "./dom.js";
import { saveCommunities, saveNames } from "./downloads.js";
import { startFlow } from "./flow.js";
import { saveImage } from "./image.js";
import { startLegend } from "./legend.js";
import { startMap } from "./map.js";
import { namedRows, startNames } from "./names.js";
import { startSearch } from "./search.js";
import { startSlider } from "./slider.js";
import { state, watch } from "./state.js";
import { focusTable, startTable } from "./table.js";
import { hideTip, startTip } from "./tip.js";

function focusField(field) {
  field?.focus();
  field?.select();
}

const SHORTCUTS = new Map([
  ["/", () => focusField(byId("search"))],
  ["[", () => moveTo(state.resolution.finer ?? state.resolution)],
  ["]", () => moveTo(state.resolution.coarser ?? state.resolution)],
  ["t", focusTable],
  ["n", () => focusField(byId("name"))],
  ["escape", () => (byId("tip").hidden ? clearPick() : hideTip())],
]);

function runShortcut(event) {
  const action = SHORTCUTS.get(event.key.toLowerCase());
  const findsOption = event.target.matches("select") && /^[a-z]$/i.test(event.key);
  const typing = findsOption || event.target.matches("input:not([type=range])");
  const command = event.metaKey || (event.ctrlKey && !event.altKey); // both together are AltGr
  if (action && !typing && !command) {
    event.preventDefault();
    action();
  }
}

function drawNamesButton() {
  const { size } = new Set(namedRows().map(({ fingerprint }) => fingerprint));
  byId("save-names").disabled = size === 0;
  byId("save-names").textContent = size ? `Names (${size})` : "Names";
}

startNames();
startAddress();
startTip();
startSlider();
startSearch();
startLegend();
startMap();
startDetail();
startTable();
startFlow();
startCurves();
watch(["renamings"], drawNamesButton);
byId("save-names").addEventListener("click", saveNames);
byId("save-table").addEventListener("click", saveCommunities);
byId("save-image").addEventListener("click", saveImage);
byId("copy-link").addEventListener("click", copyLink);
byId("skip").addEventListener("click", focusTable);
document.addEventListener("keydown", runShortcut);
