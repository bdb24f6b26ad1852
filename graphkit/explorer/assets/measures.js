// Every measure that the page shows: its name, its format, and what it means.
import { agreement, closestTo } from "./comparison.js";
import { data } from "./data.js";
import { count, fixed, percent } from "./format.js";

export const HELP = {
  weak: "Weak: its stability is under 0.75, so another run may well not find it.",
  thin:
    "Thin: under a tenth of its accounts have a leaning, or under half and fewer than 30. " +
    "They may not speak for the rest.",
  mixed:
    "Mixed: no range 0.6 wide holds 85% of its leanings, as when it holds two camps. " +
    "The mean describes few of its accounts.",
  confidence: "How sure it is that an account belongs to its community, from 0 to 1.",
  match:
    "The accounts that it shares with its counterpart in the second opinion, over those in " +
    "either (the Jaccard index). 1 is the same community.",
  characteristic: "Those with many edges inside the community, and few outside.",
  words: data.meanings.words,
};

const OF_COMMUNITIES = [
  { key: "accounts", title: "Accounts", format: count },
  { key: "stability", title: "Stability", short: "Stab.", format: fixed },
  { key: "conductance", title: "Conductance", short: "Cond.", format: fixed },
  { key: "persistence", title: "Persistence", format: fixed },
  {
    key: "leaning",
    title: "Leaning",
    format: fixed,
    help:
      "The mean of its accounts that have a leaning, with their number below it. " +
      `It is marked as thin if they are few, and not given for fewer than ${data.crowd}.`,
  },
];

const OF_RESOLUTIONS = [
  {
    key: "score",
    title: "Score",
    format: (score) => fixed(score, 3),
    help:
      "How much the communities tell about the edges, discounted for their detail. " +
      "Higher is better.",
  },
  {
    key: "communities",
    title: "Communities",
    short: "Comm.",
    format: count,
    help: "How many communities there are.",
  },
  { key: "weak", title: "Weak", format: count, help: HELP.weak },
  {
    key: "unassigned",
    title: "In none",
    format: percent,
    help: "The share of the kept accounts that are in no community.",
  },
  {
    key: "modularity",
    title: "Modularity",
    short: "Mod.",
    format: fixed,
    help: "The share of edges inside communities, less the share that chance would put there.",
  },
  {
    key: "ami",
    title: "Other seeds",
    short: "Seeds",
    format: fixed,
    help: "The mean agreement (AMI) with runs under other seeds: 0 by chance, 1 if the same.",
  },
];

const OF_OPINIONS = {
  key: "opinion",
  title: "Other methods",
  short: "Others",
  format: fixed,
  help:
    "The agreement (AMI) with the closest labelling of another method: 0 by chance, 1 if the " +
    "same. It covers all kept accounts, and those in no community are one more class.",
  read: (resolution) => agreement(resolution, closestTo(resolution)),
};

function heldBy(example, measures) {
  const held = measures.filter(({ key }) => key in example);
  return held.map((measure) => ({
    help: data.meanings[measure.key],
    ...measure,
    read: (each) => each[measure.key],
  }));
}

export function communityMeasures(resolution) {
  return heldBy(resolution.rows[0], OF_COMMUNITIES);
}

export function resolutionMeasures(labelling) {
  const measures = heldBy(labelling.resolutions[0], OF_RESOLUTIONS).filter(
    ({ key }) => key !== "score" || labelling.ranked_by === key,
  );
  return data.labellings.length > 1 ? [...measures, OF_OPINIONS] : measures;
}
