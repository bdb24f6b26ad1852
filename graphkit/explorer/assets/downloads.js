// The tables that the page gives as CSV files.
import { compositionOf } from "./composition.js";
import { data, named } from "./data.js";
import { element } from "./dom.js";
import { communityMeasures } from "./measures.js";
import { markNamesSaved, namedRows, nameOf } from "./names.js";
import { state } from "./state.js";

const BYTE_ORDER_MARK = "\ufeff"; // by which Excel knows UTF-8
const LINK_LIFE = 60_000; // milliseconds

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), LINK_LIFE);
}

/** Text that starts like a formula gets a ' in front, or a spreadsheet would run it. */
function field(value) {
  if (typeof value !== "string") {
    return value ?? "";
  }
  return `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
}

/** Each record is a list of a column's name and its value. */
function saveTable(records, name) {
  const header = records[0].map(([column]) => column);
  const rows = records.map((record) => record.map(([, value]) => value));
  const lines = [header, ...rows].map((values) => `${values.map(field).join(",")}\n`);
  save(new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" }), name);
}

function compositionFields(row, column) {
  const { parts, known } = compositionOf(row, column);
  const shares = parts.map(({ label, share }) => [
    `${column.name}=${label}`,
    share === null ? null : Number(share.toFixed(data.blurred ? 2 : 4)),
  ]);
  return [
    [`${column.name}_is_approximate`, data.blurred],
    [`accounts_with_${column.name}`, known || (data.blurred ? null : 0)],
    ...shares,
  ];
}

function communityRecord(row) {
  const { labelling, level } = row.resolution;
  const measures = communityMeasures(row.resolution).map(({ key }) => key);
  const ofLeaning = ["with_leaning", "thin_leaning", "mixed_leaning"];
  const keys = ["community", ...measures, ...ofLeaning, "weak", "parent"];
  return [
    [labelling.level, level],
    ...keys.filter((key) => key in row).map((key) => [key, row[key]]),
    ["name", nameOf(row)],
    ["characteristic", row.characteristic.map((point) => named.get(point).name).join(", ")],
    ["characteristic_withheld", row.withheld],
    ["words", row.words.join(", ")],
    ["method", labelling.method],
    ["fingerprint", row.fingerprint],
    ...data.columns.flatMap((column) => compositionFields(row, column)),
  ];
}

export function saveCommunities() {
  const { rows, key } = state.resolution;
  saveTable(rows.map(communityRecord), `communities-${key}.csv`);
}

export function saveNames() {
  const records = namedRows().map(({ resolution, community, name, fingerprint }) =>
    Object.entries({
      method: resolution.labelling.method,
      level: resolution.level,
      community,
      name,
      fingerprint,
    }),
  );
  saveTable(records, "names.csv");
  markNamesSaved();
}
