// The moves that several controls make.
import { cameraOn } from "./camera.js";
import { counterpartOf } from "./comparison.js";
import { linksOf } from "./data.js";
import { highest } from "./format.js";
import { pickedRow, state, update } from "./state.js";

/** Going over to the second opinion makes the present labelling the second opinion. */
function arrivalAt(resolution) {
  const crosses = resolution.labelling !== state.resolution.labelling;
  if (crosses) {
    return { resolution, against: state.colour === "disagreement" ? state.resolution : null };
  }
  return { resolution };
}

export function pickCommunity({ resolution, community }) {
  update({ ...arrivalAt(resolution), community, account: null });
}

export function pickAccount(account) {
  update({ account, community: state.resolution.labels[account.point] });
}

export function goToAccount(account) {
  update({ camera: cameraOn(account.point) });
  pickAccount(account);
}

export function clearPick() {
  update({ community: 0, account: null });
}

/** The community of a resolution of the same labelling that holds most of this one. */
function heirOf(community, from, to) {
  if (from === to || !community) {
    return community;
  }
  const upwards = to.step > from.step;
  const [own, other] = upwards ? ["fine", "coarse"] : ["coarse", "fine"];
  const links = linksOf(upwards ? from : from.finer).filter((link) => link[own] === community);
  const largest = highest(links, (link) => (link[other] ? link.accounts : 0));
  return heirOf(largest?.[other] ?? 0, upwards ? from.coarser : from.finer, to);
}

/** The pick follows its account, or else most of its community. */
export function moveTo(resolution) {
  let community = 0;
  if (state.account) {
    community = resolution.labels[state.account.point];
  } else if (resolution.labelling === state.resolution.labelling) {
    community = heirOf(state.community, state.resolution, resolution);
  } else if (state.community) {
    community = counterpartOf(pickedRow(), resolution).row?.community ?? 0;
  }
  update({ ...arrivalAt(resolution), community });
}
