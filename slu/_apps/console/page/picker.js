// Choosing a meaning from the commands that are known.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { choiceLabel, NO_COMMAND } from "./meanings.js";
import { store } from "./store.js";
import { field, select, textInput } from "./widgets.js";

const A_NUMBER = "a number";

/** Each intent's slots, and their choices by key: those on the cards, the imported ones, and those of `start`. */
function vocabulary(start) {
  const intents = new Map();
  const add = (intent, slots) => {
    if (!intents.has(intent)) intents.set(intent, new Map());
    for (const { slot, choices } of slots) {
      const known = intents.get(intent).get(slot) ?? new Map();
      intents.get(intent).set(
        slot,
        choices.reduce((all, choice) => all.set(choice.key, choice), known),
      );
    }
  };
  store.state.commands.forEach(({ intent, slots }) => add(intent, slots));
  for (const { intent, slots, left_out } of store.imported.commands) if (!left_out) add(intent, slots);
  for (const [slot, key] of start?.slots ?? []) add(start.intent, [{ slot, choices: [{ key }] }]);
  return intents;
}

export function pickMeaning(title, action, start, onPick) {
  const intents = vocabulary(start);
  let intent = start?.intent ?? intents.keys().next().value ?? null;
  const keys = new Map(start?.slots);
  const slots = () => [...(intents.get(intent) ?? [])];
  const keyOf = (slot, choices) => (choices.has(keys.get(slot)) ? keys.get(slot) : null);

  const content = (redraw) => {
    const choose = (set) => (value) => (set(value), redraw());
    const names = [...[...intents.keys()].map((name) => [name, name]), [null, `(${NO_COMMAND})`]];
    return [
      field(
        "Command",
        select(
          names,
          intent,
          choose((name) => (intent = name)),
        ),
      ),
      slots().map(([slot, choices], place) => {
        const key = keyOf(slot, choices);
        const options = [...choices.values()].map((c) => [
          c.key,
          c.range ? `${A_NUMBER}, ${choiceLabel(c)}` : choiceLabel(c),
        ]);
        const [min, max, step] = choices.get(key)?.range ?? [];
        return h(
          "div.fields",
          { key: slot },
          field(
            h("bdi", slot),
            select(
              [[null, "(not said)"], ...options],
              key,
              choose((k) => keys.set(slot, k)),
            ),
          ),
          step &&
            field(
              "Which number",
              h("input", { type: "number", name: place, min, max, step, required: true }),
            ),
          choices.get(key)?.free && field("Which words", textInput({ name: place, required: true })),
        );
      }),
    ];
  };
  const submit = (form) => {
    const said = slots().flatMap(([slot, choices], place) => {
      const key = keyOf(slot, choices);
      if (key === null) return [];
      const { range, free } = choices.get(key);
      return [[slot, range || free ? JSON.stringify(range ? Number(form.get(place)) : form.get(place).trim()) : key]];
    });
    return onPick(intent === null ? null : { intent, slots: said });
  };
  openDialog(title, content, { action, submit });
}
