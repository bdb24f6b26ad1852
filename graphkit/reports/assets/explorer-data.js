// The page's data and state. Users' text enters the page only through `element`, as text.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const GREY = "#cdd2da", NO_LEANING = -128;

function unpack({ type, bytes }) {
  const text = atob(bytes), raw = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) raw[i] = text.charCodeAt(i);
  return new window[type](raw.buffer);
}

const xs = unpack(data.x), ys = unpack(data.y);
const leanings = data.leaning && unpack(data.leaning.values);
for (const resolution of data.resolutions) resolution.labels = unpack(resolution.labels);
const named = new Map(data.named.points.map((point, i) => [point, {
  point, id: data.named.ids[i], name: data.named.names[i], followers: data.named.followers[i],
  bio: data.named.bios?.[i],
}]));

const state = { level: data.start, community: 0, point: null, by: "community", sort: "community", down: false };
const current = () => data.resolutions[state.level];
const count = (number) => number.toLocaleString("en");
const fixed = (number) => (number == null ? "–" : number.toFixed(2));
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const colourOf = (row) => (row ? data.palette[row.colour] : GREY);

function nameOf(row) {
  if (row.name) return row.name;
  const parts = [row.words.slice(0, 2), row.typical.slice(0, 2).map((point) => named.get(point).name)];
  return parts.map((part) => part.join(", ")).filter(Boolean).join(" · ") || "(no name)";
}

function leaningColour(value) {
  const stops = data.leaning.colours, place = Math.min((value + 1) / 2, 0.9999) * (stops.length - 1);
  const channel = (stop, at) => parseInt(stops[stop].slice(at, at + 2), 16);
  const low = Math.floor(place), share = place - low;
  return `rgb(${[1, 3, 5].map((at) => Math.round(channel(low, at) * (1 - share) + channel(low + 1, at) * share))})`;
}

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

const dot = (colour) => element("span", { className: "dot", style: `background:${colour}` });

function leaningScale() {
  return element("div", { className: "scale" },
    element("i", { style: `background:linear-gradient(90deg,${data.leaning.colours})` }),
    data.leaning.anchors.map(([name, place]) => element("span", { style: `left:${50 + 50 * place}%` }, name)));
}

function showTip(event, ...children) {
  const tip = byId("tip");
  tip.hidden = !children.length;
  if (tip.hidden) return;
  tip.replaceChildren(...children.filter(Boolean));
  tip.style.left = `${Math.min(event.pageX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${Math.min(event.pageY + 14, scrollY + innerHeight - tip.offsetHeight - 8)}px`;
}

const PLOT = { displayModeBar: false, responsive: true };
const FRAME = {
  paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)", showlegend: false,
  font: { family: getComputedStyle(document.body).fontFamily, size: 11, color: "#667085" },
};
