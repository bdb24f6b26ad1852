// Changes of state, and what each control does.
let overviewTimer;

function show(change) {
  Object.assign(state, change);
  const { size, communities, suggested } = current();
  byId("slider").value = state.level;
  const level = data.level === "size" ? `of size ${count(size)}+` : `at ${data.level} ${count(size)}`;
  byId("size").textContent = `${count(communities)} ${level}${suggested ? " (suggested)" : ""}`;
  byId("matches").hidden = byId("tip").hidden = true;
  for (const button of byId("colouring").children) button.setAttribute("aria-pressed", button.dataset.by === state.by);
  drawDetail();
  drawTable();
  clearTimeout(overviewTimer);  // they wait until the slider rests
  overviewTimer = setTimeout(() => { drawFlow(); drawCurves(); }, 120);
  return drawMap();
}

function pickPoint(point) {
  show({ point, community: current().labels[point] });
}

// The pick moves to the community that holds the account, or most of its points.
function moveTo(level) {
  const from = current().labels, to = data.resolutions[level].labels, votes = new Map();
  if (state.community)
    from.forEach((label, point) => label === state.community && votes.set(to[point], (votes.get(to[point]) ?? 0) + 1));
  const commonest = [...votes].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
  return show({ level, community: state.point == null ? commonest : to[state.point] });
}

byId("slider").oninput = (event) => moveTo(+event.target.value);
for (const button of byId("colouring").children) button.onclick = () => show({ by: button.dataset.by });
byId("search").oninput = search;
byId("search").addEventListener("keydown", (event) => {
  if (event.key === "Enter") byId("matches").querySelector("a")?.click();
});
byId("download").onclick = download;
byId("list").onscroll = ({ target }) => target.scrollHeight - target.scrollTop < 2 * target.clientHeight && addRows();
if (leanings) byId("legend").append(leaningScale());
byId("note").textContent = (xs.length < data.mapped
  ? `The map shows ${count(xs.length)} of ${count(data.accounts)} accounts: a random sample, some of every community, and the most followed. Tables count all. `
  : "") + (data.mapped < data.accounts ? `Without edges, and not shown: ${count(data.accounts - data.mapped)}. ` : "") + data.rule;

Promise.all([show({}), drawFlow(), drawCurves()]).then(() => {
  listenToMap();
  listenToOverview();
  document.body.dataset.ready = true;
});
