// The list of takes, and what can be done to one.

import { h } from "./dom.js";
import { inWords, meaningView } from "./meanings.js";
import { cancelListening } from "./microphone.js";
import { pickMeaning } from "./picker.js";
import { playButton } from "./player.js";
import { promptFor } from "./prompts.js";
import { edit, redraw, sendEdit, store } from "./store.js";
import { button, counted, iconButton, select } from "./widgets.js";

const PAGE = 20;
let most = PAGE;
let only = null;

export const takeInWords = (take) =>
  `the take of ${take.meanings.map(inWords).join(" or ") || inWords(null)}`;

export function labelsView(take) {
  return take.meanings.length
    ? take.meanings.map((m, place) => [place > 0 && " or ", meaningView(m)])
    : meaningView(null);
}

export function playTake(take) {
  const url = `console/takes/sound?${new URLSearchParams({ take: take.id })}`;
  return !take.typed && !take.problem && playButton(url, takeInWords(take));
}

export function deleteTake(take) {
  return iconButton("remove", `Delete ${takeInWords(take)}`, () =>
    edit({ do: "remove take", take: take.id }),
  );
}

export function relabel(take) {
  pickMeaning("What does it mean?", "Save", take.meanings[0], (meaning) =>
    sendEdit({ do: "label take", take: take.id, meaning }),
  );
}

export function takesView() {
  const all = store.state.takes;
  if (!all.length) return null;
  const intents = [...new Set(all.flatMap((take) => take.meanings.map(({ intent }) => intent)))];
  if (!intents.includes(only)) only = null;
  const takes = all
    .filter((take) => only === null || take.meanings.some(({ intent }) => intent === only))
    .reverse();
  const options = [[null, "All commands"], ...intents.map((intent) => [intent, intent])];
  return h(
    "section.takes",
    h(
      "div.row",
      h("h2.grow", counted(takes.length, "take")),
      select(options, only, (intent) => ((only = intent), redraw()), { "aria-label": "Show the takes of" }),
    ),
    h("ul.card.list", { "aria-label": "Takes, the newest first" }, takes.slice(0, most).map(takeRow)),
    takes.length > most && button("Show more", () => ((most += 5 * PAGE), redraw())),
  );
}

function takeRow(take) {
  const again = () => (cancelListening(), promptFor(take.meanings[0] ?? null, take.id));
  return h(
    "li",
    { key: take.id },
    playTake(take),
    h(
      "div.grow",
      (take.meanings.length > 0 || !take.problem) && labelsView(take),
      (take.speaker || take.typed) &&
        h("p.note", h("bdi", take.typed ? `Typed: ${take.typed}` : take.speaker)),
      take.fault && h("p.note.warn", `This was ${take.fault}`),
      take.problem && h("p.note.bad", `Left out: ${take.problem}`),
    ),
    h(
      "span.tools",
      !take.problem && iconButton("edit", `Change the meaning of ${takeInWords(take)}`, () => relabel(take)),
      take.meanings.length <= 1 && iconButton("again", `Redo ${takeInWords(take)}`, again),
      deleteTake(take),
    ),
  );
}
