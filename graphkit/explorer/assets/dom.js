// Making and replacing elements. Text enters the page only here, and only as text.

export function byId(id) {
  return document.getElementById(id);
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

function build(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      node.addEventListener(name, value);
    } else if (value !== null && value !== undefined) {
      node.setAttribute(name, value);
    }
  }
  node.append(...present(children));
  return node;
}

/** An attribute whose value is a function listens to the event of that name. */
export function element(tag, attributes, ...children) {
  return build(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The focus passes to the new element with the same `data-key`, or else to the container. */
export function refill(container, ...children) {
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  container.replaceChildren(...present(children));
  if (focused) {
    const keyed = [...container.querySelectorAll("[data-key]")];
    const heir = keyed.find((node) => node.dataset.key === focused.dataset.key) ?? container;
    heir.focus({ preventScroll: true });
  }
}

/** Calls the action of a key that has one, and leaves the browser all others. */
export function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey || event.isComposing;
    if (!modified && Object.hasOwn(actions, event.key)) {
      event.preventDefault();
      event.stopPropagation();
      actions[event.key](event);
    }
  });
}

/** Makes a container's items one stop for Tab. Arrows move among them, and Enter clicks. */
export function rove(container, selector) {
  const items = () => [...container.querySelectorAll(selector)];
  const move = (steps) => (event) => {
    const all = items();
    const wanted = all.indexOf(event.target) + steps;
    all[Math.max(0, Math.min(all.length - 1, wanted))]?.focus();
  };
  const click = (event) => event.target.dispatchEvent(new MouseEvent("click"));
  onKeys(container, {
    ArrowDown: move(1),
    ArrowRight: move(1),
    ArrowUp: move(-1),
    ArrowLeft: move(-1),
    PageDown: move(10),
    PageUp: move(-10),
    End: move(Infinity),
    Home: move(-Infinity),
    Enter: click,
    " ": click,
  });
  container.addEventListener("focusin", (event) => {
    if (event.target.matches(selector)) {
      container.querySelector(`${selector}[tabindex="0"]`)?.setAttribute("tabindex", -1);
      event.target.setAttribute("tabindex", 0);
    }
  });
}

export function onResize(target, draw) {
  new ResizeObserver(draw).observe(target);
}
