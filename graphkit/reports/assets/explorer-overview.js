// The flow between neighbouring resolutions, and the curves over all of them.
const FLOW_COMMUNITIES = 12, LEAST_BAND = 0.02;  // the second is a share of the community
const CURVES = ["communities", "unassigned", "modularity"];
let flowNodes = [];

// It shows where the picked community, or each of the largest, comes from and goes to.
function drawFlow() {
  const levels = [1, 0, -1].map((step) => state.level + step).filter((level) => data.resolutions[level]);
  const { rows } = current(), places = new Map(), bands = new Map();
  const shown = (community) => (state.community ? community === state.community : community && community <= FLOW_COMMUNITIES);
  flowNodes = [];
  const node = (level, community) => {
    const key = `${level} ${community}`;
    if (!places.has(key)) places.set(key, flowNodes.push({ level, row: data.resolutions[level].rows[community - 1] }) - 1);
    return places.get(key);
  };
  for (const level of levels.slice(1))
    for (const [coarse, fine, accounts] of data.resolutions[level].links) {
      const own = level === state.level ? fine : coarse;
      if (shown(own) && accounts >= LEAST_BAND * rows[own - 1].accounts)
        bands.set(`${node(level + 1, coarse)} ${node(level, fine)}`, accounts);
    }
  const [source, target] = [0, 1].map((end) => [...bands.keys()].map((key) => +key.split(" ")[end]));
  byId("flow-note").textContent = levels.length > 1
    ? `${data.level} ${levels.map((level) => count(data.resolutions[level].size)).join(" → ")}${
      !state.community && rows.length > FLOW_COMMUNITIES ? `; the ${FLOW_COMMUNITIES} largest` : ""}` : "needs two resolutions";
  if (!bands.size) return Plotly.react("flow", [], { ...FRAME, xaxis: { visible: false }, yaxis: { visible: false } }, PLOT);
  return Plotly.react("flow", [{
    type: "sankey", arrangement: "fixed", textfont: { size: 9 },
    node: { pad: 3, thickness: 12, line: { width: 0 }, hoverinfo: "none",
      color: flowNodes.map(({ row }) => colourOf(row)),
      label: flowNodes.map(({ row }) => `${row?.community ?? "none"}`) },
    link: { source, target, value: [...bands.values()], hoverinfo: "skip",
      color: target.map((at) => `${colourOf(flowNodes[at].row)}55`) },
  }], { ...FRAME, margin: { l: 14, r: 14, t: 8, b: 12 } }, PLOT);
}

function drawCurves() {
  const layout = { ...FRAME, margin: { l: 40, r: 12, t: 28, b: 30 }, dragmode: false, annotations: [],
    grid: { rows: 1, columns: CURVES.length, pattern: "independent", xgap: 0.36 } };
  const sizes = data.resolutions.map(({ size }) => size), ticks = [sizes[0], sizes.at(-1)];
  const traces = CURVES.map((name, i) => {
    const axis = i ? i + 1 : "";
    layout[`xaxis${axis}`] = { type: sizes.includes(0) ? "linear" : "log", tickvals: ticks, ticktext: ticks.map(count), tickangle: 0, showgrid: false, zeroline: false };
    layout[`yaxis${axis}`] = { rangemode: "tozero", gridcolor: "#eef0f3", zerolinecolor: GREY, tickformat: i === 1 ? ".1~%" : "" };
    layout.annotations.push({ text: name, xref: `x${axis} domain`, yref: "paper", x: 0.5, y: 1, yanchor: "bottom", showarrow: false });
    return { x: sizes, y: data.resolutions.map((each) => each[name]), xaxis: `x${axis}`, yaxis: `y${axis}`,
      mode: "lines+markers", line: { color: "#2563c9", width: 1.5 }, hovertemplate: `${data.level} %{x:,}: %{y}<extra></extra>`,
      marker: { size: sizes.map((_, level) => (level === state.level ? 10 : 5)),
        color: sizes.map((_, level) => (level === state.level ? "#d9622b" : "#2563c9")) } };
  });
  return Plotly.react("curves", traces, layout, PLOT);
}

function listenToOverview() {
  const flow = byId("flow"), nodeOf = ({ points: [hit] }) => (hit.sourceLinks ? flowNodes[hit.pointNumber] : {});
  flow.on("plotly_hover", (hover) => {
    const { row } = nodeOf(hover);
    if (row) showTip(hover.event, element("b", {}, nameOf(row)), element("div", {}, `${count(row.accounts)} accounts`));
  });
  flow.on("plotly_unhover", () => showTip());
  flow.on("plotly_click", (click) => {
    const { level, row } = nodeOf(click);
    if (row) show({ level, community: row.community, point: null });
  });
  byId("curves").on("plotly_click", ({ points: [hit] }) => moveTo(hit.pointNumber));
}
