// Which meaning to record next. It goes on without the server, and never changes under a speaker.

import { identity, renamed } from "./meanings.js";
import { microphone } from "./microphone.js";
import { unsent } from "./outbox.js";
import { redraw, store } from "./store.js";

const skipped = new Set();
let shown = null;
/** How many renames `shown` has followed. */
let renames = 0;

/** The server's plan, less what has been skipped or is on its way there. */
export function promptsLeft() {
  const saved = new Set(store.state.takes.map(({ id }) => id));
  const coming = unsent()
    .filter(({ take }) => !take.replacing && !saved.has(take.id))
    .map(({ take }) => identity(renamed(take.meaning, take.renames)));
  return store.state.prompts.filter(({ meaning }) => {
    const place = coming.indexOf(identity(meaning));
    if (place >= 0) coming.splice(place, 1);
    return place < 0 && !skipped.has(identity(meaning));
  });
}

/** {meaning, rival, replacing, isChosen}, or undefined when nothing is wanted. */
export function currentPrompt() {
  const left = promptsLeft();
  if (shown) shown = { ...shown, meaning: renamed(shown.meaning, renames) };
  renames = store.state.renames.length;
  const isWanted = shown && left.some(({ meaning }) => identity(meaning) === identity(shown.meaning));
  if (!shown || !(isWanted || shown.isChosen || microphone.phase !== "idle")) shown = left[0];
  return shown;
}

export function advance() {
  shown = null;
  redraw();
}

export function skip() {
  if (!shown.isChosen) skipped.add(identity(shown.meaning));
  advance();
}

export const hasSkipped = () => store.state.prompts.some(({ meaning }) => skipped.has(identity(meaning)));

export function unskip() {
  skipped.clear();
  advance();
}

/** Go to the recorder with this meaning. */
export function promptFor(meaning, replacing = null) {
  shown = { meaning, replacing, isChosen: true };
  renames = store.state.renames.length;
  location.hash = "#record";
  redraw();
  setTimeout(() => document.querySelector(".speak")?.focus(), 50); // After a dialog has given the focus back.
}
