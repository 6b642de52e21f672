// Commands that come from template files and from Home Assistant.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { choiceLabel } from "./meanings.js";
import { attempt, change, edit, notify, sendEdit, store } from "./store.js";
import { button, counted, field, fileButton, iconButton, select, textInput } from "./widgets.js";

const HOME_FILE = "home-assistant.json";
const VALUES_SHOWN = 4;

export function importsView() {
  const { names } = store.state.imports;
  const { commands, omissions, problem } = store.imported;
  const language = store.state.settings.language;
  return h(
    "section.imports",
    h("h2", "Import"),
    h(
      "p.note",
      "Imported sentences are understood without any take, when they are said as written. Teach one by voice to say it your way.",
    ),
    h(
      "div.row",
      fileButton("Template file", { accept: ".yaml,.yml,.ini,.jsgf,.gram", multiple: true }, importFiles),
      button("Home Assistant", askHome, { icon: "home" }),
      button(`Language: ${language ?? "automatic"}`, askLanguage, { class: "quiet" }),
    ),
    problem && h("p.callout.bad", problem),
    omissions.length > 0 &&
      h(
        "details.callout.warn",
        h("summary", "Some sentences were left out"),
        omissions.map((text) => h("p", text)),
      ),
    names.length > 0 && h("ul.card.list", { "aria-label": "Imports" }, names.map(sourceRow)),
    commands.length > 0 && h("ul.card.list", { "aria-label": "Imported commands" }, commands.map(commandRow)),
  );
}

async function importFiles(files) {
  for (const file of files) {
    notify(`Reading ${file.name}…`);
    if (!(await attempt(() => change("POST", "imports/file", { query: { name: file.name }, body: file }))))
      return;
  }
}

function askHome() {
  const content = () => [
    field(
      "Address",
      textInput({ name: "url", required: true, dir: "ltr", placeholder: "http://homeassistant.local:8123" }),
    ),
    field(
      "Access token",
      h("input", { type: "password", name: "token", required: true, autocomplete: "off" }),
      "Make one in Home Assistant, under Profile, then Security. It is used once, and not stored.",
    ),
  ];
  const submit = (form) => change("POST", "imports/home", { json: Object.fromEntries(form) });
  openDialog("Import from Home Assistant", content, { action: "Import", submit });
}

function askLanguage() {
  const hint =
    "Such as en, de or pt-BR. Only imported sentences and ranges of numbers need it. Empty takes the imports’ own, or else English.";
  const content = () =>
    field("Language code", textInput({ name: "code", value: store.state.settings.language }), hint);
  const submit = (form) =>
    sendEdit({ do: "choose", settings: { language: form.get("code").trim() || null } });
  openDialog("Language", content, { action: "Save", submit });
}

function sourceRow(name) {
  const title = name === HOME_FILE ? "Home Assistant" : name;
  const remove = iconButton("remove", `Remove the import ${title}`, () =>
    edit({ do: "remove import", name }),
  );
  return h("li", { key: name }, h("p.grow", h("span.note", "From "), h("bdi", title)), remove);
}

function formInWords(slots) {
  const listed = ({ slot, choices }) => {
    const labels = choices.slice(0, VALUES_SHOWN).map((choice) => `\u2068${choiceLabel(choice)}\u2069`);
    const rest = choices.length - labels.length;
    return `\u2068${slot}\u2069: ${labels.join(", ")}${rest ? ` and ${rest} more` : ""}`;
  };
  return slots.map(listed).join(" · ") || "no details";
}

function commandRow({ intent, forms, left_out }) {
  const act = (label, what, more) => button(label, what, { "aria-label": `${label}: ${intent}`, ...more });
  const summary = left_out
    ? "removed"
    : formInWords(forms[0]) + (forms.length > 1 ? `, and ${counted(forms.length - 1, "other form")}` : "");
  return h(
    "li",
    { key: intent },
    h("div.grow", h("strong", h("bdi", intent)), h("p.note", summary)),
    h(
      "span.tools",
      left_out
        ? act("Put back", () => edit({ do: "put back command", intent }))
        : [
            act("Teach by voice", () => teach(intent, forms)),
            iconButton("remove", `Remove the imported ${intent}`, () =>
              edit({ do: "remove command", intent }),
            ),
          ],
    ),
  );
}

function teach(intent, forms) {
  if (forms.length === 1) return edit({ do: "teach form", intent, form: 0 });
  let form = 0;
  const options = forms.map((slots, place) => [place, formInWords(slots)]);
  const hint = "You can remove the values that you do not want to record.";
  openDialog(
    ["Teach ", h("bdi", intent)],
    () =>
      field(
        "With these details",
        select(options, form, (place) => (form = place)),
        hint,
      ),
    {
      action: "Teach by voice",
      submit: () => sendEdit({ do: "teach form", intent, form }),
    },
  );
}
