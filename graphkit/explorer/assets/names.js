// What communities are called. Names typed in the page stay in this browser's storage.
import { named, resolutions } from "./data.js";
import { state, update } from "./state.js";

const PARTS_OF_A_NAME = 2;
// Communities of the very same accounts, at whatever level, are one community with one name.
const twins = new Map();
const givenNames = new Map(); // as the page came with them; both maps are by fingerprint
let unsaved = false;

function storageKey(fingerprint) {
  return `graphkit name ${fingerprint}`;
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

function setName(fingerprint, name) {
  for (const row of twins.get(fingerprint)) {
    row.name = name;
  }
}

export function rename({ fingerprint }, text) {
  const edit = { from: givenNames.get(fingerprint), to: text.trim() || null };
  setName(fingerprint, edit.to);
  try {
    localStorage.setItem(storageKey(fingerprint), JSON.stringify(edit));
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
    twins.set(row.fingerprint, [...(twins.get(row.fingerprint) ?? []), row]);
  }
  for (const [fingerprint, rows] of twins) {
    const given = rows.find(({ name }) => name !== null)?.name ?? null;
    givenNames.set(fingerprint, given);
    for (const row of rows) {
      row.name ??= given;
    }
    const edit = JSON.parse(edits[storageKey(fingerprint)] ?? "null");
    if (edit && (edit.from === given || given === null)) {
      setName(fingerprint, edit.to);
    }
  }
  window.addEventListener("beforeunload", (event) => {
    if (unsaved) {
      event.preventDefault();
    }
  });
}
