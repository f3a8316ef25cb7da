// Building elements. Strings only ever become text nodes, so no row or reply is read as markup.

/** `make("p.note", {title: "x", onclick: f}, "text", child)`. Absent values are left out. */
function make(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value != null) element.setAttribute(name, value);
  }
  fill(element, ...children);
  return element;
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child || child === 0) element.append(child);
  }
}

const find = (selector) => document.querySelector(selector);
const findAll = (selector) => [...document.querySelectorAll(selector)];
const count = (number) => number.toLocaleString("en");
const listed = (items) => new Intl.ListFormat("en-GB").format(items.map(String));
const spaced = (name) => name.replaceAll("_", " ");

/** A button with a `name` keeps the focus when the part that holds it is drawn again. */
function control(name, text, onclick, attributes = {}) {
  return make("button.control", { type: "button", "data-name": name, onclick, ...attributes }, text);
}

function redraw(element, ...children) {
  const name = element.contains(document.activeElement) && document.activeElement.dataset.name;
  fill(element, ...children);
  if (name) element.querySelector(`[data-name="${name}"]`)?.focus({ preventScroll: true });
}

/** Scroll `box`, and not the page, just far enough to show `element`. */
function reveal(box, element) {
  if (!box || !element) return;
  const [outer, inner] = [box, element].map((each) => each.getBoundingClientRect());
  if (inner.top < outer.top) box.scrollTop -= outer.top - inner.top;
  else if (inner.bottom > outer.bottom) box.scrollTop += Math.min(inner.bottom - outer.bottom, inner.top - outer.top);
}
