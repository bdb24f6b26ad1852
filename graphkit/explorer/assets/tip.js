// The one tooltip. Any element with an `aria-description` shows it, to a pointer or the keyboard.
import { byId, refill } from "./dom.js";
import { watch } from "./state.js";

const GAP = 8;

export function hideTip() {
  byId("tip").hidden = true;
}

/** Under a box of the window, or over it where there is no room. */
export function showTip({ left, top, bottom }, ...children) {
  const tip = byId("tip");
  refill(tip, children);
  tip.hidden = false;
  const { clientWidth, clientHeight } = document.documentElement;
  const fitsBelow = bottom + tip.offsetHeight + 2 * GAP <= clientHeight;
  tip.style.left = `${Math.max(GAP, Math.min(left, clientWidth - tip.offsetWidth - GAP))}px`;
  tip.style.top = `${fitsBelow ? bottom + GAP : top - tip.offsetHeight - GAP}px`;
}

function explain(target) {
  const described = target.closest("[aria-description]");
  if (described) {
    showTip(described.getBoundingClientRect(), described.getAttribute("aria-description"));
  } else {
    hideTip();
  }
}

export function startTip() {
  document.addEventListener("pointerover", ({ target }) => explain(target));
  document.addEventListener("focusin", ({ target }) => {
    if (target.matches(":focus-visible")) {
      requestAnimationFrame(() => explain(document.activeElement)); // once it has scrolled into view
    }
  });
  document.addEventListener("focusout", hideTip);
  document.addEventListener("wheel", hideTip, { passive: true });
  document.addEventListener("touchmove", hideTip, { passive: true });
  watch(["resolution", "community", "account"], hideTip);
}
