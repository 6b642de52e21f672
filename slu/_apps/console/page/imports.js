// Commands that come from template files and from Home Assistant.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { choiceLabel } from "./meanings.js";
import { change, edit, notify, sendEdit, store } from "./store.js";
import { button, counted, field, fileButton, iconButton, select, textInput } from "./widgets.js";

const HOME_FILE = "home-assistant.json";
const VALUES_SHOWN = 4;
const OMISSIONS_SHOWN = 8;
const MATCHES_SHOWN = 40;

export function importsView() {
  const { names } = store.state.imports;
  const { commands, omissions } = store.imported;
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
    omissions.length > 0 &&
      h(
        "details.callout.warn",
        { open: true },
        h("summary", "Some sentences cannot be used yet"),
        omissions.slice(0, OMISSIONS_SHOWN).map((text) => h("p", text)),
        omissions.length > OMISSIONS_SHOWN && h("p", `And ${omissions.length - OMISSIONS_SHOWN} more.`),
        h("p", "Import a file with the lists or rules that they need, or import Home Assistant for its names. Or add a command of the same name above, and give it the detail that is missing."),
      ),
    names.length > 0 && h("ul.card.list", { "aria-label": "Imports" }, names.map(sourceRow)),
    commands.length > 0 && h("ul.card.list", { "aria-label": "Imported commands" }, commands.map(commandRow)),
  );
}

async function importFiles(files) {
  const problems = [];
  for (const file of files) {
    notify(`Reading ${file.name}…`);
    await change("POST", "imports/file", { query: { name: file.name }, body: file }).catch((refusal) =>
      problems.push(refusal.message),
    );
  }
  if (problems.length) notify(problems.join(" "), { isError: true });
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
    "A name or a code, such as German, de or pt-BR. Only typed sentences, imports and ranges need it. Empty takes the imports’ own, or else English.";
  const content = () =>
    field("Language", textInput({ name: "code", value: store.state.settings.language }), hint);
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

function commandRow({ intent, slots, removed, forms, left_out }) {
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
            slots.length + removed.length > 0 && act("Values", () => showValues(intent), { class: "quiet" }),
            iconButton("remove", `Remove the imported ${intent}`, () =>
              edit({ do: "remove command", intent, imported: true }),
            ),
          ],
    ),
  );
}

/** Each imported value of a command, to remove or to put back. */
function showValues(intent) {
  let search = "";
  const rows = (slots, action, what) =>
    slots.flatMap(({ slot, choices }) =>
      choices
        .map((choice) => ({ key: choice.key, name: `${slot}: ${choiceLabel(choice)}` }))
        .filter(({ name }) => name.toLowerCase().includes(search))
        .slice(0, MATCHES_SHOWN)
        .map(({ key, name }) =>
          h(
            "li",
            { key: slot + key },
            h("p.grow", h(action === "Remove" ? "bdi" : "s", name)),
            button(action, () => edit({ do: what, intent, slot, key }), { "aria-label": `${action} ${name}` }),
          ),
        ),
    );
  openDialog(["The values of ", h("bdi", intent)], (redraw) => {
    const { slots = [], removed = [] } = store.imported.commands.find((each) => each.intent === intent) ?? {};
    const oninput = ({ target }) => ((search = target.value.trim().toLowerCase()), redraw());
    return [
      field("Find a value", textInput({ oninput })),
      h("ul.list", rows(slots, "Remove", "remove values"), rows(removed, "Put back", "put back command")),
    ];
  }, { submit: () => {} });
}

function teach(intent, forms) {
  if (forms.length === 1) return edit({ do: "teach form", intent, form: 0 });
  let form = 0;
  const options = forms.map((slots, place) => [place, formInWords(slots)]);
  const hint = "It prompts for each value. On the card, you can choose which ones not to record.";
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
