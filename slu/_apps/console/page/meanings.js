// Showing a meaning: {intent, slots: [[slot, key]]}, or null for speech that is no command.

import { h } from "./dom.js";
import { store } from "./store.js";

export const NO_COMMAND = "no command";

export function valueLabel(key) {
  if (key === "null") return "(none)";
  return (key.startsWith('"') && JSON.parse(key).trim()) || key;
}

export function choiceLabel({ key, range, free }) {
  if (free) return "any text";
  return range ? `${range[0]} to ${range[1]}${range[2] === 1 ? "" : `, by ${range[2]}`}` : valueLabel(key);
}

/** The meaning under today's names, if it was chosen when there had been `since` renames. */
export function renamed(meaning, since) {
  const follow = ({ intent, slots }, [ofIntent, ofSlot, old, name]) => {
    if (ofSlot !== null)
      return { intent, slots: slots.map(([slot, key]) => [slot, slot === ofSlot && key === old ? name : key]) };
    if (ofIntent === null) return { intent: intent === old ? name : intent, slots };
    return { intent, slots: slots.map(([slot, key]) => [intent === ofIntent && slot === old ? name : slot, key]) };
  };
  return meaning && store.state.renames.slice(since).reduce(follow, meaning);
}

export function identity(meaning) {
  return JSON.stringify(
    meaning && [meaning.intent, meaning.slots.map((pair) => JSON.stringify(pair)).sort()],
  );
}

export function inWords(meaning) {
  if (!meaning) return NO_COMMAND;
  return [meaning.intent, ...meaning.slots.map(([slot, key]) => `${slot}: ${valueLabel(key)}`)].join(", ");
}

/** So that two meanings can be compared at a glance, whatever order they were said in. */
function inListedOrder({ intent, slots }) {
  const listed = store.state.commands.find((command) => command.intent === intent)?.slots ?? [];
  const place = ([name]) => listed.findIndex(({ slot }) => slot === name);
  return [...slots].sort((a, b) => place(a) - place(b) || a[0].localeCompare(b[0]));
}

/** It runs in the direction of its command's name, and each name inside keeps its own. */
export function meaningView(meaning) {
  if (!meaning) return h("span.meaning", h("span.intent.none", NO_COMMAND));
  const slots = inListedOrder(meaning).map(([slot, key]) => [
    " ",
    h("span.slot", h("bdi.name", slot), " ", h("bdi.value", valueLabel(key))),
  ]);
  return h("span.meaning", { dir: "auto" }, h("span.intent", meaning.intent), slots);
}
