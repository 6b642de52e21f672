// Building and updating the page. Text only ever becomes text nodes, so users' text stays text.

const FOCUSABLE = "a[href], button, input, select, summary";
const CHOSEN = ["checked", "selected"];

/** h("p.note", {hidden: true}, "text", [more]). A `key` tells an element apart from its like. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (attributes?.constructor !== Object) [attributes, children] = [{}, [attributes, ...children]];
  const { key, class: more, ...others } = attributes;
  element.key = key ?? selector;
  element.handlers = [];
  if (more) classes.push(more);
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(others)) {
    if (name.startsWith("on")) {
      element[name] = value;
      element.handlers.push(name);
    } else if (value !== false && value != null) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child || child === 0)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** Make `root` hold `children`, keeping the focus and whatever has been typed. */
export function render(root, ...children) {
  const restoreFocus = rememberFocus(root);
  patch(root, nodes(children));
  restoreFocus();
}

/** A function that gives the focus back to what has it now, or to whatever has taken that element's place. */
export function rememberFocus(root) {
  const focused = document.activeElement;
  if (focused === root || !root.contains(focused)) return () => {};
  const homes = [];
  for (let home = focused.parentElement; root.contains(home); home = home.parentElement)
    if (home === root || home.matches("section, ul")) homes.push([home, focusable(home).indexOf(focused)]);
  return () => {
    if (document.activeElement === focused) return;
    const [home, place] = homes.find(([each]) => each.isConnected && focusable(each).length) ?? [root, 0];
    const others = focusable(home);
    (focused.isConnected ? focused : (others[place] ?? others.at(-1) ?? root)).focus({ preventScroll: true });
  };
}

function focusable(root) {
  return [...root.querySelectorAll(FOCUSABLE)].filter((element) => element.getClientRects().length);
}

function patch(parent, wanted) {
  const identity = (node) => `${node.nodeName} ${node.key}`;
  const spare = new Map();
  for (const node of parent.childNodes) {
    if (!spare.has(identity(node))) spare.set(identity(node), []);
    spare.get(identity(node)).push(node);
  }
  const placed = wanted.map((node) => {
    const old = spare.get(identity(node))?.shift();
    return old ? update(old, node) : node;
  });
  for (const node of [...spare.values()].flat()) node.remove();
  placed.forEach((node, place) => {
    if (parent.childNodes[place] !== node) parent.insertBefore(node, parent.childNodes[place] ?? null);
  });
}

function update(old, fresh) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return old;
  }
  for (const name of CHOSEN) {
    if (old.hasAttribute(name) !== fresh.hasAttribute(name)) old[name] = fresh.hasAttribute(name);
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && name !== "open" && name !== "style") old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (name !== "style" && old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (fresh.style.length) old.style.cssText = fresh.style.cssText;
  for (const name of old.handlers ?? []) old[name] = null;
  for (const name of fresh.handlers ?? []) old[name] = fresh[name];
  old.handlers = fresh.handlers;
  patch(old, [...fresh.childNodes]);
  return old;
}
