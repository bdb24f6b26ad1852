// The map. Each colour is one trace, which redraws far faster than a colour for each point.
const LEANING_STEPS = 24, NUMBERED = 30;
const POINT_SIZE = Math.min(9, 2 + 150 / Math.sqrt(xs.length));
let pointsOfTrace = [];

function mapTraces() {
  const { labels, rows } = current(), byLeaning = state.by === "leaning";
  const steps = Array.from({ length: LEANING_STEPS }, (_, i) => (2 * i + 1) / LEANING_STEPS - 1);
  const colours = ["#e6e9ee", GREY, ...(byLeaning ? steps.map(leaningColour) : data.palette)];
  pointsOfTrace = colours.map(() => []);
  for (let point = 0; point < xs.length; point++) {
    let trace = 1;
    if (state.community && labels[point] !== state.community) trace = 0;
    else if (!byLeaning && labels[point]) trace = 2 + rows[labels[point] - 1].colour;
    else if (byLeaning && leanings[point] !== NO_LEANING)
      trace = 2 + Math.floor(((leanings[point] + 100) / 201) * LEANING_STEPS);
    pointsOfTrace[trace].push(point);
  }
  return pointsOfTrace.map((points, trace) => {
    const x = new Float32Array(points.length), y = new Float32Array(points.length);
    points.forEach((point, i) => { x[i] = xs[point]; y[i] = ys[point]; });
    return { type: "scattergl", mode: "markers", hoverinfo: "none", x, y,
      marker: { color: colours[trace], size: POINT_SIZE, opacity: 0.85 } };
  });
}

function centres(resolution) {
  if (!resolution.centres) {
    const members = resolution.rows.map(() => []);
    resolution.labels.forEach((label, point) => label && members[label - 1].push(point));
    const median = (points, axis) => Uint16Array.from(points, (point) => axis[point]).sort()[points.length >> 1];
    resolution.centres = members.map((points) => ({ x: median(points, xs), y: median(points, ys) }));
  }
  return resolution.centres;
}

function mapNotes() {
  const places = centres(current()), badge = { bgcolor: "rgba(255,255,255,.75)", font: { color: "#1d2430" } };
  const numbered = state.community ? [state.community] : places.slice(0, NUMBERED).map((_, i) => i + 1);
  const notes = numbered.map((number) => ({ ...places[number - 1], ...badge, text: `${number}`, showarrow: false }));
  if (state.point != null)
    notes.push({ x: xs[state.point], y: ys[state.point], text: "", ax: 26, ay: -26, arrowhead: 2, arrowwidth: 2 });
  return notes;
}

function drawMap() {
  byId("legend").hidden = state.by !== "leaning";
  return Plotly.react("map", mapTraces(), {
    ...FRAME, margin: { l: 8, r: 8, t: 8, b: 22 }, dragmode: "pan", hovermode: "closest", uirevision: 1,
    xaxis: { visible: false }, yaxis: { visible: false, scaleanchor: "x" }, annotations: mapNotes(),
  }, { ...PLOT, scrollZoom: true });
}

function describePoint(point) {
  const account = named.get(point), row = current().rows[current().labels[point] - 1];
  return [
    element("b", {}, account ? account.name : "An unnamed account"),
    account?.bio && element("div", {}, account.bio),
    element("div", { className: "muted" }, dot(colourOf(row)), row ? `${row.community}: ${nameOf(row)}` : "In no community"),
    leanings && leanings[point] !== NO_LEANING && element("div", { className: "muted" }, `leaning ${fixed(leanings[point] / 100)}`),
  ];
}

function listenToMap() {
  const map = byId("map"), pointOf = ({ points: [hit] }) => pointsOfTrace[hit.curveNumber][hit.pointNumber];
  map.on("plotly_hover", (hover) => showTip(hover.event, ...describePoint(pointOf(hover))));
  map.on("plotly_unhover", () => showTip());
  map.on("plotly_click", (click) => pickPoint(pointOf(click)));
  byId("reset").onclick = () => Plotly.relayout(map, { "xaxis.autorange": true, "yaxis.autorange": true });
}
