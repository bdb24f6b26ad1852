// What communities are called. Names typed in the page stay in this browser's storage.
import { named, resolutions } from "./data.js";
import { state, update } from "./state.js";

const PARTS_OF_A_NAME = 2;
const givenNames = new Map(); // of the renamed rows, as the page came with them
let unsaved = false;

// Under the labels' fingerprint, so that no name passes to another clustering's community.
function storageKey(row) {
  return `graphkit name ${row.resolution.fingerprint} ${row.community}`;
}

export function wordsOf(row) {
  return row.words.slice(0, PARTS_OF_A_NAME).join(", ");
}

export function accountsOf(row) {
  const points = row.characteristic.slice(0, PARTS_OF_A_NAME);
  return points.map((point) => named.get(point).name).join(", ");
}

export function automaticName(row) {
  return [wordsOf(row), accountsOf(row)].filter(Boolean).join(" · ");
}

export function nameOf(row) {
  return row.name ?? automaticName(row);
}

export function titleOf(row) {
  return nameOf(row) ? `${row.community}: ${nameOf(row)}` : `Community ${row.community}`;
}

export function namedRows() {
  return resolutions.flatMap(({ rows }) => rows.filter((row) => row.name !== null));
}

function setName(row, name) {
  if (!givenNames.has(row)) {
    givenNames.set(row, row.name);
  }
  row.name = name;
}

export function rename(row, text) {
  setName(row, text.trim() || null);
  try {
    const edit = { from: givenNames.get(row), to: row.name };
    localStorage.setItem(storageKey(row), JSON.stringify(edit));
  } catch {
    unsaved = true; // storage is off or full
  }
  update({ renamings: state.renamings + 1 });
}

export function markNamesSaved() {
  unsaved = false;
}

function storedEdits() {
  try {
    return { ...localStorage };
  } catch {
    return {}; // storage is off
  }
}

/** A name that `--names` has changed since an edit wins over that edit. */
export function startNames() {
  const edits = storedEdits();
  for (const row of resolutions.flatMap(({ rows }) => rows)) {
    const edit = JSON.parse(edits[storageKey(row)] ?? "null");
    if (edit && (edit.from === row.name || row.name === null)) {
      setName(row, edit.to);
    }
  }
  window.addEventListener("beforeunload", (event) => {
    if (unsaved) {
      event.preventDefault();
    }
  });
}
