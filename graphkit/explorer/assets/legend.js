// The choice of colours, and their key.
import { colourChoices, currentColouring } from "./colourings.js";
import { agreement, closestTo, otherOpinions } from "./comparison.js";
import { data, resolutionOf } from "./data.js";
import { byId, element, refill } from "./dom.js";
import { fixed, fullName, percent } from "./format.js";
import { muted, swatch } from "./marks.js";
import { drawScale } from "./scale.js";
import { state, update, watch } from "./state.js";

/** A class of points has `at`, its place among the classes. */
export function legendKeys({ classes, keys = [] }) {
  const ofClasses = classes.map(({ accounts, ...rest }, at) => ({
    ...rest,
    at,
    figure: accounts === undefined ? null : percent(accounts / data.accounts),
  }));
  return [...keys, ...ofClasses.filter(({ label }) => label)];
}

function drawKey({ colour, label, figure, at }) {
  const parts = [swatch(colour), element("span", {}, label), element("small", {}, figure)];
  if (at === undefined) {
    return element("div", { class: "key" }, parts);
  }
  const attributes = {
    class: "key",
    title: "Show only these",
    "aria-pressed": state.only === at,
    "data-key": at,
    click: () => update({ only: state.only === at ? null : at }),
  };
  return element("button", attributes, parts);
}

function drawOpinions() {
  const { resolution } = state;
  const ami = (other) => `AMI ${fixed(agreement(resolution, other))}`;
  const options = otherOpinions(resolution).map((other) =>
    element("option", { value: other.key }, `${fullName(other)} (${ami(other)})`),
  );
  const closest = element("option", { value: "" }, `Closest (${ami(closestTo(resolution))})`);
  byId("against").replaceChildren(closest, ...options);
  byId("against").value = state.against?.key ?? "";
}

function draw() {
  const colouring = currentColouring();
  byId("colour").value = state.colour;
  byId("opinion").hidden = state.colour !== "disagreement";
  if (state.colour === "disagreement") {
    drawOpinions();
  }
  refill(
    byId("legend"),
    colouring.scale && drawScale(colouring.scale),
    element("div", { class: "keys" }, legendKeys(colouring).map(drawKey)),
    muted(colouring.note),
  );
}

export function startLegend() {
  const option = ({ key, title }) => element("option", { value: key }, title);
  const columns = colourChoices().filter(({ isColumn }) => isColumn);
  const others = colourChoices().filter(({ isColumn }) => !isColumn);
  refill(
    byId("colour"),
    others.map(option),
    columns.length > 0 && element("optgroup", { label: "Your columns" }, columns.map(option)),
  );
  byId("colour").addEventListener("change", ({ target }) => {
    update({ colour: target.value, only: null });
  });
  byId("against").addEventListener("change", ({ target }) => {
    update({ against: resolutionOf(target.value) ?? null });
  });
  watch(["resolution", "colour", "only", "against"], draw);
}
