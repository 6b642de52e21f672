// The view in which takes are recorded, one prompt at a time.

import { h } from "./dom.js";
import { choiceLabel, inWords, meaningView, renamed } from "./meanings.js";
import { cancelListening, listen, microphone, microphoneView } from "./microphone.js";
import { sendTake } from "./outbox.js";
import { pickMeaning } from "./picker.js";
import { advance, currentPrompt, hasSkipped, promptFor, promptsLeft, skip, unskip } from "./prompts.js";
import { announce, edit, notify, prefer, preferences, refresh, store } from "./store.js";
import { takesView } from "./takes.js";
import {
  bar,
  button,
  counted,
  emptyCard,
  field,
  fileButton,
  heading,
  icon,
  select,
  textInput,
  toggle,
} from "./widgets.js";

const MOST_LACKING_SHOWN = 24;

/** A count that fell before the prompt moved on would invite another take of the old prompt. */
let leftWhileSaving = null;

export function recordView() {
  const prompt = currentPrompt();
  return [
    heading(
      "Record",
      "Say what each prompt means, as you will say it in use. Keep to the same word for a value each time.",
    ),
    prompt ? stage(prompt) : finished(),
    h("div.columns", lackingCard(), optionsCard()),
    takesView(),
  ];
}

function stage(prompt) {
  const left = leftWhileSaving ?? promptsLeft().length;
  const done = store.state.takes.filter(
    ({ speaker }) => !preferences.speaker || speaker === preferences.speaker,
  ).length;
  const more = store.state.prompts.length >= store.state.most_prompts ? "+" : "";
  const pass = () => {
    cancelListening();
    skip();
    announce(nextInWords());
  };
  return h(
    "section.card.stage",
    { "aria-label": "Prompt" },
    h(
      "div.progress",
      bar(done / (done + left || 1)),
      h("span", left ? `${left}${more} to go` : "An extra take"),
    ),
    h(
      "p.ask",
      prompt.replacing
        ? "Say again"
        : prompt.meaning
          ? "Say, in your own words"
          : "Say anything that it should ignore",
    ),
    h("p.prompt", { id: "prompt" }, meaningView(prompt.meaning)),
    prompt.rival &&
      h("p.why", "More takes help, or a different word. It gets confused with ", meaningView(prompt.rival)),
    microphoneView("Record", () => listen(keep), "prompt"),
    h(
      "div.row.centred",
      toggle("Hands-free", preferences.handsFree, (handsFree) => prefer({ handsFree })),
      button(prompt.isChosen ? "Cancel" : "Skip", pass, { class: "quiet" }),
      button("Another meaning", chooseMeaning, { class: "quiet" }),
      fileButton("Upload", { accept: "audio/*,video/*" }, ([file]) => (cancelListening(), keep(file))),
    ),
  );
}

function chooseMeaning() {
  cancelListening();
  pickMeaning("What will you say?", "Record this", currentPrompt()?.meaning, promptFor);
}

const nextInWords = () =>
  currentPrompt() ? `Next: ${inWords(currentPrompt().meaning)}` : "That was the last.";

/** Whether to go on listening. */
async function keep(sound) {
  const { meaning, replacing = null, isChosen } = currentPrompt();
  notify(null);
  const details = { meaning, replacing, speaker: preferences.speaker || null, prompted: !isChosen };
  leftWhileSaving = promptsLeft().length;
  const since = store.state.renames.length;
  const outcome = await sendTake(sound, details).finally(() => (leftWhileSaving = null));
  if (outcome.refused) return false;
  advance();
  if (outcome.fault)
    notify(`Saved, but that take was ${outcome.fault}`, { redo: () => promptFor(renamed(meaning, since), outcome.id) });
  else announce(`${outcome.waiting ? "Kept in this browser" : "Saved"}. ${nextInWords()}`);
  return preferences.handsFree && !outcome.fault && Boolean(currentPrompt());
}

function finished() {
  const more = button("Record another", chooseMeaning);
  if (hasSkipped())
    return emptyCard(
      "The rest were skipped",
      "They are still wanted.",
      button("Go back to them", unskip),
      more,
    );
  if (!store.state.commands.length && !store.imported.commands.length) {
    return emptyCard(
      "Nothing to record yet",
      "Name a command first.",
      h("a.button.primary", { href: "#commands" }, "Add commands"),
    );
  }
  const isRecorded = store.state.commands.some((each) => each.needs_takes);
  const text = isRecorded
    ? `Every command and value has ${counted(store.state.settings.takes, "take")}. More make it surer.`
    : "These commands need no takes. To say one in your own words or accent, record it here.";
  const onward = h("a.button.primary", { href: "#try" }, icon("try"), "Try it");
  return emptyCard(
    isRecorded ? "All recorded" : "Nothing needs recording",
    text,
    onward,
    more,
    button("Record other talk", () => promptFor(null)),
  );
}

function lackingCard() {
  const wanted = store.state.settings.takes;
  const lacking = new Map();
  for (const { intent, takes, slots } of store.state.commands.filter((each) => each.needs_takes)) {
    if (takes < wanted) lacking.set(JSON.stringify([intent]), [intent, takes]);
    for (const { slot, choices } of slots) {
      for (const choice of choices.filter((each) => each.takes < wanted)) {
        lacking.set(JSON.stringify([slot, choice.key]), [choiceLabel(choice), choice.takes]);
      }
    }
  }
  const shown = [...lacking].slice(0, MOST_LACKING_SHOWN);
  const item = ([key, [name, takes]]) =>
    h("li.chip", { key }, h("bdi", name), " ", h("small", `${takes}/${wanted}`));
  return h(
    "section.card",
    h("h2", "Still lacking"),
    shown.length ? h("ul.chips", shown.map(item)) : h("p.note", "Nothing."),
    lacking.size > shown.length && h("p.note", `And ${lacking.size - shown.length} more.`),
  );
}

function optionsCard() {
  const seconds = (...values) =>
    values.map((value) => [value, value ? counted(value, "second") : "not at all"]);
  const takes = [1, 2, 3, 5, 8, 12].map((count) => [count, counted(count, "take")]);
  const devices = [
    ["", "the usual one"],
    ...microphone.devices.map(({ deviceId, label }) => [deviceId, label]),
  ];
  const onchange = ({ target }) => (prefer({ speaker: target.value.trim() }), refresh());
  return h(
    "details.card.options",
    h("summary", "Recording options"),
    field(
      "Of each command and value",
      select(takes, store.state.settings.takes, (count) =>
        edit({ do: "choose", settings: { takes: count } }),
      ),
    ),
    field(
      "Who is speaking",
      textInput({ value: preferences.speaker, maxlength: 100, onchange }),
      "Each speaker’s takes are counted apart.",
    ),
    field(
      "A take ends after a pause of",
      select(seconds(0.6, 1, 2, 3, 5), preferences.pause, (pause) => prefer({ pause })),
    ),
    field(
      "Before listening, wait",
      select(seconds(0, 2, 4, 8), preferences.lead, (lead) => prefer({ lead })),
      "Gives a screen reader time to finish.",
    ),
    microphone.devices.length > 1 &&
      field(
        "Microphone",
        select(devices, preferences.device, (device) => prefer({ device })),
      ),
    toggle("Beep when it starts to listen", preferences.beep, (beep) => prefer({ beep })),
  );
}
