// The view in which commands, their sentences, their details and their values are named.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { importsView } from "./imports.js";
import { choiceLabel } from "./meanings.js";
import { pickMeaning } from "./picker.js";
import { promptFor } from "./prompts.js";
import { edit, redraw, sendEdit, store } from "./store.js";
import { button, counted, field, heading, icon, iconButton, select, textInput } from "./widgets.js";

const MOST_CHIPS = 40;
const SENTENCE_HINT = "Write a detail as {room}, a choice as (on|off), and an optional word as [the].";
const KINDS = [
  ["words", "words"],
  ["range", "a range of numbers"],
  ["free", "any text"],
];
const expanded = new Set();

export function commandsView() {
  const { commands, prompts } = store.state;
  return [
    heading(
      "Commands",
      "Name what it should understand. Then type how you say it, or record it in your own words, in any language.",
    ),
    h(
      "form.card.add",
      { onsubmit: addCommand },
      field("New command", textInput({ name: "intent", required: true, placeholder: "such as: light on" })),
      field("What you say (optional)", textInput({ name: "sentence", placeholder: "turn on the {room} light" })),
      h("button.primary", icon("add"), "Add"),
      h("p.note", "A command with a typed sentence needs no recording."),
    ),
    commands.length ? h("ul.cards", { "aria-label": "Commands" }, commands.map(commandCard)) : firstSteps(),
    prompts.length > 0
      ? h("p.onward", h("a.button.primary", { href: "#record" }, icon("microphone"), "Record them"))
      : commands.length > 0 && h("p.onward", h("a.button.primary", { href: "#try" }, icon("try"), "Try them")),
    importsView(),
  ];
}

async function addCommand(event) {
  event.preventDefault();
  const inputs = [event.target.elements.intent, event.target.elements.sentence];
  const [intent, sentence] = inputs.map((input) => input.value);
  event.target.reset(); // At once, so that a quick typist's next name is not wiped.
  inputs[0].focus();
  if (await edit({ do: "add command", intent, sentence })) return askForLacking(store.state.commands.at(-1));
  if (!inputs[0].value) [inputs[0].value, inputs[1].value] = [intent, sentence];
}

const commandNamed = (intent) => store.state.commands.find((command) => command.intent === intent);

/** A sentence is not understood until each of its details has values. */
function askForLacking(command) {
  if (command?.lacking.length) askValues(command.intent, command.lacking[0]);
}

function firstSteps() {
  const steps = [
    ["Name", "List a few commands, and any details that vary, such as the room."],
    ["Type or record", `Type a sentence for each, or say it ${counted(store.state.settings.takes, "time")}.`],
    ["Try", "Speak, see what it understood, and correct it when it is wrong."],
  ];
  return h(
    "ol.steps",
    steps.map(([title, text]) => h("li", h("strong", title), h("p", text))),
  );
}

function commandCard({ intent, takes, needs_takes, inherited, slots, sentences, lacking }) {
  const add = (what, onclick) =>
    button(what, onclick, { icon: "add", class: "quiet", "aria-label": `Add a ${what.toLowerCase()} to ${intent}` });
  const tag = (text, isGood) => h("span.tag", { class: isGood ? "good" : "" }, text);
  return h(
    "li.card.command",
    { key: intent },
    h(
      "div.row",
      h("h2", h("bdi", intent)),
      sentences.length > 0 && tag("typed", !lacking.length),
      inherited && !needs_takes && tag("from the starting model", true),
      (needs_takes || takes > 0) && tag(counted(takes, "take"), !needs_takes || takes >= store.state.settings.takes),
      h(
        "span.tools.adding",
        add("Sentence", () => askSentence(intent)),
        add("Detail", () => askValues(intent)),
      ),
      h(
        "span.tools",
        !needs_takes && iconButton("microphone", `Record a take of ${intent}`, () => recordOne(intent)),
        iconButton("edit", `Rename ${intent}`, () => askName("Rename the command", intent, { intent })),
        iconButton("remove", `Remove ${intent}`, () => edit({ do: "remove command", intent, imported: false })),
      ),
    ),
    sentences.length > 0 && sentenceRow(intent, sentences),
    slots.map((slot) => slotRow(intent, slot)),
    lacking.map((slot) => lackingRow(intent, slot)),
  );
}

/** Go to the recorder for a command that is not prompted for. */
export function recordOne(intent) {
  const command = commandNamed(intent) ?? store.imported.commands.find((each) => each.intent === intent);
  if (command?.slots.length) pickMeaning("What will you say?", "Record this", { intent, slots: [] }, promptFor);
  else promptFor({ intent, slots: [] });
}

function sentenceRow(intent, sentences) {
  const chip = (sentence) =>
    button(h("bdi", sentence), () => askSentence(intent, sentence), {
      key: sentence,
      class: "chip sentence",
      "aria-label": `Change the sentence ${sentence}`,
    });
  return h("div.detail", { key: "sentences" }, h("p.note", "You say"), h("div.chips", sentences.map(chip)));
}

function lackingRow(intent, slot) {
  return h(
    "div.detail",
    { key: `lacking ${slot}` },
    h("p.note", h("bdi", slot)),
    h(
      "div.chips",
      h("p.note.warn", "Its sentences wait for values."),
      button("Add values", () => askValues(intent, slot), { "aria-label": `Add values to ${slot}` }),
    ),
  );
}

function slotRow(intent, { slot, choices }) {
  const place = JSON.stringify([intent, slot]);
  const shown = expanded.has(place) ? choices : choices.slice(0, MOST_CHIPS);
  const change = () => askName("Change the detail", slot, { intent, slot }, removals("detail", { intent, slot }));
  return h(
    "div.detail",
    { key: `slot ${slot}`, role: "group", "aria-label": `${slot} in ${intent}` },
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

/** A dialog's buttons for removing. What is also imported can be taken off the card alone. */
function removals(what, target) {
  const imported = store.imported.commands.find(({ intent, left_out }) => intent === target.intent && !left_out);
  const remove = (keep_imported) => () => sendEdit({ do: "remove values", ...target, keep_imported });
  const isImported = imported?.slots.some(({ slot }) => slot === target.slot);
  return [[`Remove the ${what}`, remove(false)], ...(isImported ? [["Do not record it", remove(true)]] : [])];
}

function chip(intent, slot, choice) {
  const [label, wanted] = [choiceLabel(choice), store.state.settings.takes];
  const target = { intent, slot, key: choice.key };
  const change = () => {
    if (choice.range) askRange(target, choice.range);
    else if (choice.free)
      openDialog("Any text", () => h("p", "Its value is whatever is said in its place."), {
        others: removals("free text", target),
      });
    else askName("Change the value", label, target, removals("value", target));
  };
  const count = choice.takes < wanted && h("small", `${choice.takes}/${wanted}`);
  const takes = choice.takes === undefined ? "" : `: ${choice.takes} of ${counted(wanted, "take")}`;
  return button([h("bdi", label), count], change, {
    key: choice.key,
    class: count ? "chip" : "chip full",
    "aria-label": `${label}${takes}. Change it`,
  });
}

function askName(title, name, target, others = []) {
  const hint = target.key
    ? "It changes in every command that has this detail, and its takes follow."
    : "Its takes follow.";
  openDialog(title, () => field("Name", textInput({ name: "name", value: name, required: true }), hint), {
    action: "Rename",
    submit: (form) => sendEdit({ do: "rename", ...target, name: form.get("name") }),
    others,
  });
}

function askSentence(intent, old = null) {
  const value = old ?? (commandNamed(intent)?.sentences.length ? "" : intent);
  const content = () => field("What you say", textInput({ name: "sentence", value, required: true }), SENTENCE_HINT);
  openDialog([old ? "Change a sentence of " : "Add a sentence to ", h("bdi", intent)], content, {
    action: old ? "Save" : "Add",
    submit: async (form) => {
      await sendEdit({ do: "add sentence", intent, sentence: form.get("sentence"), replacing: old });
      askForLacking(commandNamed(intent));
    },
    others: old ? [["Remove the sentence", () => sendEdit({ do: "remove sentence", intent, sentence: old })]] : [],
  });
}

function rangeFields([from, to, step]) {
  const number = (label, name, value) =>
    field(label, h("input", { type: "number", step: "any", name, value, required: true }));
  return [
    h("div.fields", number("From", "from", from), number("To", "to", to), number("In steps of", "step", step)),
    h("p.note", "Numbers that you do not record must be said in the usual words of the language."),
  ];
}

const rangeIn = (form) => Object.fromEntries(["from", "to", "step"].map((end) => [end, Number(form.get(end))]));

function askRange(target, range) {
  const { intent, slot, key } = target;
  openDialog("Change the range", () => rangeFields(range), {
    action: "Save",
    submit: (form) => sendEdit({ do: "add values", intent, slot, range: rangeIn(form), replacing: key }),
    others: removals("range", target),
  });
}

function askValues(intent, known) {
  let kind = "words";
  const fields = {
    words: () =>
      h(
        "div",
        field(
          "Values, with commas between",
          textInput({ name: "typed", placeholder: "such as: kitchen, hall" }),
          !known && "Leave this empty to use the values that the detail has in other commands.",
        ),
      ),
    range: () => rangeFields([0, 100, 1]),
    free: () => h("p.note", "Its value is whatever is said in its place in a typed sentence."),
  };
  const content = (redrawDialog) => [
    !known && field("What varies", textInput({ name: "slot", required: true, placeholder: "such as: room" })),
    field(
      "Its values are",
      select(KINDS, kind, (chosen) => ((kind = chosen), redrawDialog())),
    ),
    fields[kind](),
  ];
  const submit = async (form) => {
    const values = { words: { typed: form.get("typed") }, range: { range: rangeIn(form) }, free: { free_text: true } };
    await sendEdit({ do: "add values", intent, slot: known ?? form.get("slot"), ...values[kind] });
    askForLacking(commandNamed(intent));
  };
  openDialog([known ? "Add values to " : "Add a detail to ", h("bdi", known ?? intent)], content, {
    action: "Add",
    submit,
  });
}
