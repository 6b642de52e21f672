// The small parts that every view uses.

import { h } from "./dom.js";

const ICONS = {
  commands: "M9 6h11M9 12h11M9 18h11M4.5 6h.01M4.5 12h.01M4.5 18h.01",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  try: "M4 6a2 2 0 0 1 2-2h12a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2h-7l-4 4v-4H6a2 2 0 0 1-2-2zM9 9v2M12 8v4M15 9v2",
  review: "M4 13l2.5-8h11l2.5 8v6H4zM4 13h5l1 2h4l1-2h5",
  health: "M3 12h4l3-7 4 14 3-7h4",
  play: "M8 5v14l11-7z",
  stop: "M7 7h10v10H7z",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  again: "M19.5 9A8 8 0 1 0 20 13M20 4v5h-5",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  edit: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  right: "M5 13l4.5 4.5L19 7",
  upload: "M12 16V4M7 9l5-5 5 5M5 20h14",
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

export function button(label, onclick, { icon: name, ...attributes } = {}) {
  return h("button", { type: "button", onclick, ...attributes }, name && icon(name), label);
}

export function iconButton(name, label, onclick) {
  return h("button.icon", { type: "button", onclick, "aria-label": label, title: label }, icon(name));
}

export function fileButton(label, attributes, onFiles) {
  const onchange = ({ target }) => {
    const files = [...target.files];
    target.value = "";
    if (files.length) onFiles(files);
  };
  return h(
    "label.button",
    icon("upload"),
    label,
    h("input.unseen", { type: "file", onchange, ...attributes }),
  );
}

export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

export function textInput(attributes) {
  return h("input", { type: "text", dir: "auto", autocomplete: "off", autocapitalize: "off", ...attributes });
}

/** `options` are [value, label] pairs, and `onChoice` gets the value with its type. */
export function select(options, chosen, onChoice, attributes = {}) {
  const listed = options.some(([value]) => value === chosen)
    ? options
    : [...options, [chosen, String(chosen)]];
  return h(
    "select",
    { onchange: ({ target }) => onChoice(listed[target.selectedIndex][0]), ...attributes },
    listed.map(([value, label]) => h("option", { selected: value === chosen, dir: "auto" }, label)),
  );
}

export function toggle(label, checked, onChange) {
  const onchange = ({ target }) => onChange(target.checked);
  return h("label.toggle", h("input", { type: "checkbox", role: "switch", checked, onchange }), label);
}

/** A share from 0 to 1. The text beside it says the same, so a screen reader passes over it. */
export function bar(share, tone = "") {
  const fill = h("span", { class: tone });
  fill.style.width = `${100 * share}%`;
  return h("span.bar", { "aria-hidden": "true" }, fill);
}

export function heading(title, lead) {
  return h("div.heading", h("h1", { tabindex: -1 }, title), h("p", lead));
}

export function emptyCard(title, text, ...actions) {
  return h("section.card.empty", h("h2", title), h("p", text), h("div.row", actions));
}

export function noModelCard() {
  const commands = h("a.button.primary", { href: "#commands" }, "Commands");
  const record = h("a.button", { href: "#record" }, "Record");
  return emptyCard("Nothing has been learned yet", "Type a sentence or record a few takes first.", commands, record);
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.floor(100 * share)}%`;
export const when = (seconds) =>
  new Date(1000 * seconds).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
