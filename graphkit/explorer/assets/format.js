// Numbers and resolutions in words.

const NOTHING = "–";
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 12 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function count(number) {
  return WHOLE.format(number);
}

export function compact(number) {
  return COMPACT.format(number).replace("K", "k");
}

export function counted(number, one, many = `${one}s`) {
  return `${count(number)} ${number === 1 ? one : many}`;
}

export function fixed(number, digits = 2) {
  return number === null ? NOTHING : number.toFixed(digits).replace("-", "−");
}

/** Some is never 0%, and nearly all is never 100%. */
export function percent(share) {
  if (share > 0 && share < 0.005) {
    return "<1%";
  }
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(100 * share)}%`;
}

export function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

export function levelName(resolution) {
  return `${resolution.labelling.level} ${count(resolution.level)}`;
}

export function fullName(resolution) {
  const { method } = resolution.labelling;
  return method === "levels" ? levelName(resolution) : `${method} at ${levelName(resolution)}`;
}

export function sum(numbers) {
  return numbers.reduce((total, number) => total + number, 0);
}

/** The first of the items that score highest. */
export function highest(items, score) {
  return items.reduce((best, item) => (score(item) > score(best) ? item : best), items[0]);
}
