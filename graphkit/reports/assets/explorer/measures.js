// Every measure that the page shows: its name, its format, and what it means.
import { agreement, closestTo } from "./comparison.js";
import { data } from "./data.js";
import { count, fixed, percent } from "./format.js";

export const HELP = {
  weak:
    "Weak: other trials do not find it again (its stability is under 0.75), " +
    "or over nine tenths of its edges lead outside.",
  thin:
    "Thin: under a tenth of its accounts have a leaning, or under half and fewer than 30. " +
    "They may not speak for the rest.",
  mixed:
    "Mixed: most of its leanings are over 0.3 from their mean, as when it holds two camps. " +
    "The mean describes few of its accounts.",
  confidence: "How sure it is that an account belongs to its community, from 0 to 1.",
  match:
    "The accounts that it shares with its counterpart in the second opinion, over those in " +
    "either (the Jaccard index). 1 is the same community.",
  characteristic: "Those with many edges inside the community, and few outside.",
  words: "Words that its bios use more than others do. Five accounts or more use each.",
};

const OF_COMMUNITIES = [
  {
    key: "accounts",
    title: "Accounts",
    format: count,
    help: "All its kept accounts, and not only those on the map.",
  },
  {
    key: "stability",
    title: "Stability",
    short: "Stab.",
    format: fixed,
    help:
      "How well other trials find it again: its mean Jaccard index with its best match in " +
      "each. 1 is always the same accounts; under 0.75 is weak.",
  },
  {
    key: "conductance",
    title: "Conductance",
    short: "Cond.",
    format: fixed,
    help: "The share of its edge ends that lead outside. Lower is more apart; over 0.9 is weak.",
  },
  {
    key: "persistence",
    title: "Persistence",
    format: fixed,
    help:
      "How long it lasts in the cluster tree, from 0 to 1. It describes the layout, and is " +
      "no evidence that the community is real.",
  },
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
      "What the communities tell about the edges, in nats, less a price on their detail, " +
      "times their mean stability. Higher is better.",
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
  help: "The agreement (AMI) with the closest second opinion: 0 by chance, 1 if the same.",
  read: (resolution) => agreement(resolution, closestTo(resolution)),
};

function heldBy(example, measures) {
  const held = measures.filter(({ key }) => key in example);
  return held.map((measure) => ({ ...measure, read: (each) => each[measure.key] }));
}

export function communityMeasures(resolution) {
  return heldBy(resolution.rows[0], OF_COMMUNITIES);
}

export function resolutionMeasures(labelling) {
  const measures = heldBy(labelling.resolutions[0], OF_RESOLUTIONS);
  return data.labellings.length > 1 ? [...measures, OF_OPINIONS] : measures;
}
