// Each measure over all of a labelling's resolutions, on one axis from fine to coarse.
import { moveTo } from "./actions.js";
import { byId, element, onResize, refill, shape } from "./dom.js";
import { compact, levelName } from "./format.js";
import { explained, rankBadge } from "./marks.js";
import { resolutionMeasures } from "./measures.js";
import { isNumbered } from "./slider.js";
import { state, watch } from "./state.js";

const NUMBER_WIDTH = 28;
const TITLE_WIDTH = 136;

/** In a box that is one wide for each resolution, and one high. Its floor is zero. */
function curve({ read }, resolutions) {
  const values = resolutions.map((resolution) => read(resolution) ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const points = values.map((value, at) => `${at + 0.5},${(high - value) / (high - low || 1)}`);
  const dots = (shown) => shown.map((point) => `M${point}h0`).join("");
  return shape(
    "svg",
    { viewBox: `0 -0.15 ${values.length} 1.2`, preserveAspectRatio: "none", "aria-hidden": true },
    shape("path", { class: "area", d: `M0.5,1L${points.join("L")}V1Z` }),
    shape("path", { class: "line", d: `M${points.join("L")}` }),
    shape("path", { class: "dots", d: dots(points) }),
    shape("path", { class: "dots here", d: dots([points[state.resolution.step]]) }),
  );
}

function column(resolution, measures, mostNumbers) {
  const figures = measures.map(
    ({ title, format, read }) => `${title}: ${format(read(resolution))}`,
  );
  const attributes = {
    class: resolution === state.resolution ? "current" : null,
    "aria-description": [`At ${levelName(resolution)}`, ...figures].join("\n"),
    click: () => moveTo(resolution),
  };
  const number = isNumbered(resolution, mostNumbers) ? compact(resolution.level) : "";
  return element("div", attributes, rankBadge(resolution), element("small", {}, number));
}

function draw() {
  const { resolution } = state;
  const { resolutions, level_title: title } = resolution.labelling;
  const measures = resolutionMeasures(resolution.labelling).filter(({ key }) => key !== "weak");
  const mostNumbers = Math.max(2, (byId("curves").clientWidth - TITLE_WIDTH) / NUMBER_WIDTH);
  const strip = (measure) =>
    element(
      "div",
      { class: "strip" },
      explained(measure.title, measure.help),
      element("b", {}, measure.format(measure.read(resolution))),
      curve(measure, resolutions),
    );
  const columns = resolutions.map((each) => column(each, measures, mostNumbers));
  refill(byId("curves-title"), `By ${title}`);
  refill(byId("curves"), measures.map(strip), element("div", { class: "columns" }, columns));
}

export function startCurves() {
  byId("curves").style.setProperty("--titles", `${TITLE_WIDTH}px`);
  onResize(byId("curves"), draw);
  watch(["resolution"], draw);
}
