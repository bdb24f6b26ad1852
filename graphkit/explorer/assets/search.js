// Finding a named account, or a community by its name and words.
import { goToAccount, pickCommunity } from "./actions.js";
import { cameraAround } from "./camera.js";
import { data, followerWord, named, rowOf } from "./data.js";
import { byId, element, onKeys, refill } from "./dom.js";
import { count } from "./format.js";
import { communityDot, muted } from "./marks.js";
import { titleOf } from "./names.js";
import { state, update } from "./state.js";

const MOST_ACCOUNTS = 8;
const MOST_COMMUNITIES = 4;
const SHORTEST_PART = 3; // letters of a word that may match without the others
// Unicode does not take these letters apart.
const LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i" };
const LETTER = new RegExp(`[${Object.keys(LETTERS).join("")}]`, "g");
const field = byId("search");
const list = byId("matches");
let index = null;
let matches = [];
let chosen = 0;

/** Without case, accents, spaces or punctuation. */
function fold(text) {
  const plain = text.normalize("NFKD").toLowerCase();
  return plain.replace(LETTER, (letter) => LETTERS[letter]).replace(/[\p{M}\p{P}\s]/gu, "");
}

/**
 * How well a name fits the words: 2 if it is just those, 1 if it holds them all, and less if it
 * holds some. An initial beside a word that it holds counts too, as in "fhollande".
 */
function fit(text, words) {
  if (words.every((word) => text.includes(word))) {
    return text === words.join("") ? 2 : 1;
  }
  const held = words.filter((word) => word.length >= SHORTEST_PART && text.includes(word));
  const hasInitial = (word) =>
    held.some((each) => text.includes(word[0] + each) || text.includes(each + word[0]));
  const initials = words.filter((word) => !held.includes(word) && hasInitial(word));
  const covered = Math.min(1, (held.join("").length + initials.length) / (text.length || 1));
  return (covered * (held.length + initials.length / 2)) / words.length;
}

/** The best fits first and, among equals, the most followed. */
function findAccounts(words) {
  index ??= [...named.values()]
    .sort((a, b) => b.followers - a.followers)
    .map((account) => ({ account, texts: [fold(account.name), fold(account.id)] }));
  const found = index
    .map(({ account, texts }) => ({
      account,
      score: Math.max(...texts.map((text) => fit(text, words))),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  return found.slice(0, MOST_ACCOUNTS).map(({ account }) => ({
    row: rowOf(state.resolution, state.resolution.labels[account.point]),
    text: account.name,
    note: `${count(account.followers)} ${followerWord}`,
    go: () => goToAccount(account),
  }));
}

function findCommunities(words) {
  const found = state.resolution.rows.filter((row) => {
    const text = [row.name ?? "", ...row.words].map(fold).join(" ");
    return words.every((word) => text.includes(word));
  });
  return found.slice(0, MOST_COMMUNITIES).map((row) => ({
    row,
    text: titleOf(row),
    note: "community",
    go() {
      update({ camera: cameraAround(row) });
      pickCommunity(row);
    },
  }));
}

function setOpen(open) {
  list.hidden = !open;
  field.setAttribute("aria-expanded", open);
}

function choose(at) {
  chosen = at;
  list.querySelectorAll("[role=option]").forEach((option, place) => {
    option.setAttribute("aria-selected", place === at);
  });
  field.setAttribute("aria-activedescendant", `match-${at}`);
}

function go(match) {
  setOpen(false);
  match.go();
}

function drawMatch(match, at) {
  return element(
    "div",
    { id: `match-${at}`, role: "option", class: "key", click: () => go(match) },
    communityDot(match.row),
    element("span", {}, match.text),
    element("small", {}, match.note),
  );
}

function search() {
  const words = field.value.split(/\s+/).map(fold).filter(Boolean);
  matches = words.length ? [...findAccounts(words), ...findCommunities(words)] : [];
  const nothing = muted(`No named account on this map matches. ${data.rule}`);
  refill(list, matches.length ? matches.map(drawMatch) : nothing);
  setOpen(words.length > 0);
  choose(0);
}

function step(by) {
  if (list.hidden) {
    search();
  } else if (matches.length) {
    choose((chosen + by + matches.length) % matches.length);
  }
}

export function startSearch() {
  field.addEventListener("input", search);
  field.addEventListener("click", search);
  field.addEventListener("blur", () => setOpen(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // the field keeps the focus
  onKeys(field, {
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    Enter() {
      if (list.hidden) {
        search();
      }
      if (matches.length) {
        go(matches[chosen]);
      }
    },
    Escape() {
      if (list.hidden) {
        byId("map").focus();
      }
      setOpen(false);
    },
  });
}
