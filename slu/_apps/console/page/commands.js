// The view in which commands, their details and their values are named.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { importsView } from "./imports.js";
import { choiceLabel } from "./meanings.js";
import { edit, redraw, sendEdit, store } from "./store.js";
import { button, counted, field, heading, icon, iconButton, select, textInput } from "./widgets.js";

const MOST_CHIPS = 40;
const expanded = new Set();

export function commandsView() {
  const { commands, prompts } = store.state;
  return [
    heading(
      "Commands",
      "Name what it should understand. These are only labels: you will say them in your own words, in any language.",
    ),
    h(
      "form.card.add",
      { onsubmit: addCommand },
      field("New command", textInput({ name: "intent", required: true, placeholder: "such as: light on" })),
      h("button.primary", icon("add"), "Add"),
    ),
    commands.length ? h("ul.cards", { "aria-label": "Commands" }, commands.map(commandCard)) : firstSteps(),
    prompts.length > 0 &&
      h("p.onward", h("a.button.primary", { href: "#record" }, icon("microphone"), "Record them")),
    unlistedView(),
    importsView(),
  ];
}

async function addCommand(event) {
  event.preventDefault();
  const input = event.target.elements.intent;
  const intent = input.value;
  input.value = ""; // At once, so that a quick typist's next name is not wiped.
  if (!(await edit({ do: "add command", intent }))) input.value ||= intent;
}

function firstSteps() {
  const steps = [
    ["Name", "List a few commands, and any details that vary, such as the room."],
    ["Record", `Say each one ${counted(store.state.settings.takes, "time")}, as you would in use.`],
    ["Try", "Speak, see what it understood, and correct it when it is wrong."],
  ];
  return h(
    "ol.steps",
    steps.map(([title, text]) => h("li", h("strong", title), h("p", text))),
  );
}

/** Commands that only takes name, as after an edit of commands.json. They are learned all the same. */
function unlistedView() {
  const listed = new Set([...store.state.commands, ...store.imported.commands].map(({ intent }) => intent));
  const heard = new Set(store.state.takes.flatMap((take) => take.meanings.map(({ intent }) => intent)));
  const row = (intent) => h("li", { key: intent }, h("p.grow", h("bdi", intent)), removeButton(intent));
  const rows = [...heard].filter((intent) => !listed.has(intent)).map(row);
  return rows.length > 0 && h("section", h("h2", "Also learned, from takes alone"), h("ul.card.list", rows));
}

function removeButton(intent) {
  return iconButton("remove", `Remove ${intent}`, () => edit({ do: "remove command", intent }));
}

function commandCard({ intent, takes, slots }) {
  const rename = () => askName("Rename the command", intent, { intent });
  return h(
    "li.card.command",
    { key: intent },
    h(
      "div.row",
      h("h2", h("bdi", intent)),
      h("span.tag", { class: takes >= store.state.settings.takes ? "good" : "" }, counted(takes, "take")),
      h(
        "span.tools",
        button("Detail", () => askValues(intent), {
          icon: "add",
          class: "quiet",
          "aria-label": `Add a detail to ${intent}`,
        }),
        iconButton("edit", `Rename ${intent}`, rename),
        removeButton(intent),
      ),
    ),
    slots.map((slot) => slotRow(intent, slot)),
  );
}

function slotRow(intent, { slot, choices }) {
  const place = JSON.stringify([intent, slot]);
  const shown = expanded.has(place) ? choices : choices.slice(0, MOST_CHIPS);
  const remove = ["Remove the detail", () => sendEdit({ do: "remove values", intent, slot })];
  const change = () => askName("Change the detail", slot, { intent, slot }, remove);
  return h(
    "div.detail",
    { key: slot, role: "group", "aria-label": `${slot} in ${intent}` },
    button(h("bdi", slot), change, { class: "quiet name", "aria-label": `Change the detail ${slot}` }),
    h(
      "div.chips",
      shown.map((choice) => chip(intent, slot, choice)),
      choices.length > shown.length &&
        button(`${choices.length - shown.length} more`, () => (expanded.add(place), redraw()), {
          class: "quiet",
        }),
      iconButton("add", `Add values to ${slot}`, () => askValues(intent, slot)),
    ),
  );
}

function chip(intent, slot, choice) {
  const [label, wanted] = [choiceLabel(choice), store.state.settings.takes];
  const target = { intent, slot, key: choice.key };
  const remove = [
    `Remove the ${choice.range ? "range" : "value"}`,
    () => sendEdit({ do: "remove values", ...target }),
  ];
  const change = choice.range
    ? () => openDialog("The range", () => h("p", label), { others: [remove] })
    : () => askName("Change the value", label, target, remove);
  const count = choice.takes < wanted && h("small", `${choice.takes}/${wanted}`);
  const described = `${label}: ${choice.takes} of ${counted(wanted, "take")}. Change it`;
  return button([h("bdi", label), count], change, {
    key: choice.key,
    class: count ? "chip" : "chip full",
    "aria-label": described,
  });
}

function askName(title, name, target, remove) {
  const hint = target.key
    ? "It changes in every command that has this detail, and its takes follow."
    : "Its takes follow.";
  openDialog(title, () => field("Name", textInput({ name: "name", value: name, required: true }), hint), {
    action: "Rename",
    submit: (form) => sendEdit({ do: "rename", ...target, name: form.get("name") }),
    others: remove ? [remove] : [],
  });
}

function askValues(intent, known) {
  let isRange = false;
  const number = (label, name, value) =>
    field(label, h("input", { type: "number", step: "any", name, value, required: true }));
  const content = (redrawDialog) => [
    !known && field("What varies", textInput({ name: "slot", required: true, placeholder: "such as: room" })),
    field(
      "Its values are",
      select(
        [
          [false, "words"],
          [true, "a range of numbers"],
        ],
        isRange,
        (kind) => ((isRange = kind), redrawDialog()),
      ),
    ),
    isRange
      ? [
          h(
            "div.fields",
            number("From", "from", 0),
            number("To", "to", 100),
            number("In steps of", "step", 1),
          ),
          h(
            "p.note",
            "You record up to ten. The others must be said in the usual words of the language that is set under Import.",
          ),
        ]
      : h(
          "div",
          field(
            "Values, with commas between",
            textInput({ name: "typed", placeholder: "such as: kitchen, hall" }),
            !known && "Leave this empty to use the values that the detail has in other commands.",
          ),
        ),
  ];
  const submit = (form) => {
    const range = () => Object.fromEntries(["from", "to", "step"].map((end) => [end, Number(form.get(end))]));
    const values = isRange ? { range: range() } : { typed: form.get("typed") };
    return sendEdit({ do: "add values", intent, slot: known ?? form.get("slot"), ...values });
  };
  openDialog([known ? "Add values to " : "Add a detail to ", h("bdi", known ?? intent)], content, {
    action: "Add",
    submit,
  });
}
