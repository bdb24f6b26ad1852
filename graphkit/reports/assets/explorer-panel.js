// The table of communities, the one that is picked, and the search.
const ROWS_AT_A_TIME = 100, MOST_MATCHES = 10;
const MEASURES = [
  ["accounts", "Accounts", count, "All kept accounts, not only those on the map"],
  ["conductance", "Conductance", fixed, "The share of its edge ends that lead outside; lower is more apart"],
  ["persistence", "Persistence", fixed, "How long it lasts in the cluster tree, from 0 to 1"],
  ["stability", "Stability", fixed, "Its mean Jaccard index with its best match in other trials"],
  ["leaning", "Leaning", fixed, "The mean of its accounts that have one"],
].filter(([key]) => key in data.resolutions[0].rows[0]);
let rowsLeft = [];

function weakMark(row) {
  const title = "Other trials do not find it again, or nine tenths of its edges lead outside";
  return row.weak ? element("span", { className: "weak", title }, "weak") : "";
}

function drawTable() {
  const value = (row) => (state.sort === "name" ? nameOf(row) : row[state.sort]);
  const order = (a, b) => (a == null) - (b == null) || (a < b ? -1 : +(a > b)) * (state.down ? -1 : 1);
  rowsLeft = [...current().rows].sort((a, b) => order(value(a), value(b)));
  const heading = ([key, label, , title]) => element("th", {
    className: title ? "number" : "", title: title ? `${label}. ${title}` : "",
    onclick() {
      Object.assign(state, { down: state.sort === key ? !state.down : Boolean(title), sort: key });
      drawTable();
    },
  }, (label.length > 8 ? `${label.slice(0, 4)}.` : label) + (state.sort === key ? (state.down ? " ↓" : " ↑") : ""));
  byId("list").querySelector("thead").replaceChildren(
    element("tr", {}, [["community", "#"], ["name", "Name"], ...MEASURES].map(heading)));
  byId("list").querySelector("tbody").replaceChildren();
  addRows();
}

function addRows() {
  byId("list").querySelector("tbody").append(...rowsLeft.splice(0, ROWS_AT_A_TIME).map((row) => element("tr", {
    className: row.community === state.community ? "picked" : "",
    onclick: () => show({ community: row.community === state.community ? 0 : row.community, point: null }),
  }, element("td", {}, dot(colourOf(row)), `${row.community}`),
  element("td", { className: "name", title: nameOf(row) }, weakMark(row), nameOf(row)),
  MEASURES.map(([key, , format]) => element("td", { className: "number" }, format(row[key]))))));
}

function communityChip(level, community, share) {
  const row = data.resolutions[level].rows[community - 1];
  return element("a", { className: "chip", title: nameOf(row), onclick: () => show({ level, community, point: null }) },
    dot(colourOf(row)), weakMark(row), `${community}${share ? ` (${percent(share)})` : ""}: ${nameOf(row)}`);
}

function histogram(counts) {
  const bar = (accounts, i) => element("i", { title: `${count(accounts)} accounts`,
    style: `height:${(100 * accounts) / Math.max(...counts)}%;background:${leaningColour((2 * i + 1) / counts.length - 1)}` });
  return element("div", { className: "histogram" }, element("div", { className: "bars" }, counts.map(bar)), leaningScale());
}

function describeCommunity(row) {
  const { level } = state, part = (title, items) => (items.length ? [element("h4", {}, title), ...items] : []);
  const sizeAt = (step) => count(data.resolutions[level + step]?.size ?? 0);
  const children = (data.resolutions[level - 1]?.rows ?? []).filter((each) => each.parent === row.community);
  return [
    element("h3", {}, dot(colourOf(row)), weakMark(row), `${row.community}: ${nameOf(row)}`),
    element("div", { className: "figures" }, MEASURES.map(([key, label, format, title]) =>
      element("div", { title }, element("b", {}, format(row[key])), element("span", { className: "muted" }, label)))),
    ...part("Characteristic accounts", row.typical.length
      ? row.typical.map((point) => element("a", { className: "chip", onclick: () => pickPoint(point) }, named.get(point).name))
      : [element("span", { className: "muted" }, "None is prominent enough to be named.")]),
    ...part("Distinctive words", row.words.map((word) => element("span", { className: "chip" }, word))),
    ...part(`Leaning, of ${count(row.with_leaning ?? 0)} accounts`, row.leanings ? [histogram(row.leanings)] : []),
    ...part(`Parent, at ${data.level} ${sizeAt(1)}`, row.parent ? [communityChip(level + 1, row.parent)] : []),
    ...part(`Children, at ${data.level} ${sizeAt(-1)}`, children.map((each) => communityChip(level - 1, each.community))),
    ...part("Closest, by share of its edges", row.closest.map(([other, share]) => communityChip(level, other, share))),
  ];
}

function drawDetail() {
  const resolution = current(), row = resolution.rows[state.community - 1], account = named.get(state.point);
  const summary = [
    element("h3", {}, `${count(resolution.communities)} communities`),
    element("p", {}, `${percent(resolution.unassigned)} of accounts are in none. Modularity is ${fixed(resolution.modularity)}.`,
      resolution.ami != null && ` Other seeds agree with AMI ${fixed(resolution.ami)}.`),
    element("p", { className: "muted" }, "Pick a community on the map or in the table. Drag to pan, and scroll to zoom."),
  ];
  byId("detail").replaceChildren(element("div", {},
    (row || account) && element("button", { className: "close", onclick: () => show({ community: 0, point: null }) }, "Clear"),
    account && element("p", { style: "margin:0 0 10px" }, describePoint(account.point), element("div", { className: "muted" },
      `id ${account.id}; ${count(account.followers)} ${data.graph === "follows" ? "followers" : "retweeters"} in the graph`)),
    row ? describeCommunity(row) : summary));
}

function search() {
  const plain = (text) => text.trim().toLowerCase().replace(/^@/, ""), query = plain(byId("search").value);
  const rank = ({ id, name }) => (plain(id) === query || plain(name) === query ? 2 : +plain(`${name} ${id}`).includes(query));
  const found = query ? [...named.values()].filter(rank).sort((a, b) => rank(b) - rank(a) || b.followers - a.followers) : [];
  byId("matches").hidden = !query;
  byId("matches").replaceChildren(...(found.length
    ? found.slice(0, MOST_MATCHES).map(({ point, name }) => element("a", { onclick: () => pickPoint(point) }, name))
    : [`No named account on this map matches. ${data.rule}`]));
}

function download() {
  const { size, rows } = current(), keys = ["community", ...MEASURES.map(([key]) => key), "parent"];
  // A spreadsheet would run text that starts like a formula.
  const text = (value) => `"${value.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = rows.map((row) => [size, ...keys.map((key) => row[key] ?? ""),
    ...[[nameOf(row)], row.typical.map((point) => named.get(point).name), row.words].map((list) => text(list.join(", ")))]);
  const csv = [[data.level, ...keys, "name", "characteristic", "words"], ...lines].join("\n");
  const href = URL.createObjectURL(new Blob([`\ufeff${csv}\n`], { type: "text/csv" }));
  element("a", { href, download: `communities-${size}.csv` }).click();
}
