// The view in which unsure utterances from live use are settled.

import { h } from "./dom.js";
import { meaningView } from "./meanings.js";
import { pickMeaning } from "./picker.js";
import { playButton } from "./player.js";
import { attempt, change, edit, store } from "./store.js";
import {
  button,
  counted,
  emptyCard,
  field,
  heading,
  iconButton,
  percent,
  select,
  toggle,
  when,
} from "./widgets.js";

const MOST_SHOWN = 50;
const discard = (ids) => attempt(() => change("POST", "discard", { json: { ids } }));

export function reviewView() {
  const { review: waiting, settings } = store.state;
  const choose = (chosen) => edit({ do: "choose", settings: chosen });
  const megabytes = waiting.reduce((sum, { size }) => sum + size, 0) / 1e6;
  const sizes = [5, 20, 50, 200].map((size) => [size, `${size} MB, about ${10 * size} utterances`]);
  return [
    heading(
      "Review",
      "When it is unsure in daily use, it can keep what it heard, so that you can tell it what was meant.",
    ),
    h(
      "section.card",
      { "aria-label": "Keeping utterances" },
      toggle("Keep unsure utterances", settings.review, (review) => choose({ review })),
      h(
        "p.note",
        settings.review
          ? "They stay on the server, and may include talk that was not meant for it. Turning this off deletes them."
          : "This is off, so no sound from live use is kept.",
      ),
      settings.review &&
        field(
          "Keep at most",
          select(sizes, settings.review_megabytes, (size) => choose({ review_megabytes: size })),
          "The oldest make room.",
        ),
    ),
    waiting.length > 0 &&
      h(
        "section",
        h(
          "div.row",
          h("h2.grow", `${counted(waiting.length, "utterance")} waiting, ${megabytes.toFixed(1)} MB`),
          button("Delete all", () => discard(null), { class: "danger" }),
        ),
        h("ul.card.list", waiting.slice(0, MOST_SHOWN).map(itemRow)),
      ),
    settings.review &&
      !waiting.length &&
      emptyCard(
        "Nothing is waiting",
        "Unsure utterances from Home Assistant and other programs will appear here.",
      ),
  ];
}

function itemRow({ id, result }) {
  const time = when(Number(id) / 1e9);
  const guess = result?.meaning ?? result?.partial?.meaning;
  const settle = (meaning) => change("POST", `review/${id}`, { json: { meaning } });
  return h(
    "li",
    { key: id },
    playButton(`console/review/${id}`, `the utterance of ${time}`),
    h(
      "div.grow",
      result?.meaning ? meaningView(result.meaning) : h("strong", "Not understood"),
      h("p.note", time, result?.meaning && `, ${percent(result.confidence)} sure`),
    ),
    h(
      "span.tools",
      { role: "group", "aria-label": `The utterance of ${time}` },
      result?.meaning && button("That’s right", () => attempt(() => settle(result.meaning))),
      button("It meant…", () => pickMeaning("What did it mean?", "Learn this", guess, settle)),
      button("No command", () => attempt(() => settle(null))),
      iconButton("remove", `Delete the utterance of ${time}`, () => discard([id])),
    ),
  );
}
