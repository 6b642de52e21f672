// The view that says how far the model can be trusted.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { meaningView } from "./meanings.js";
import { promptFor } from "./prompts.js";
import { edit, learn, redraw, store } from "./store.js";
import { deleteTake, labelsView, playTake, relabel, takeInWords } from "./takes.js";
import { bar, button, counted, emptyCard, heading, noModelCard, percent } from "./widgets.js";

const MOST_SHOWN = 20;
const VERDICTS = {
  good: ["good", "It is doing well", "Try it in the room where it will be used, before you rely on it."],
  fair: [
    "warn",
    "It works, but makes mistakes",
    "Look at the takes below, and record more. Do not give it anything that must not go wrong.",
  ],
  poor: ["bad", "Do not rely on it yet", "Look at the takes below, and record more of each command."],
  untested: ["", "It is too early to tell", "It needs at least two takes of each of a few commands."],
};
let isReportOpen = false;

export function healthView() {
  const { model, health, takes } = store.state;
  const lead = heading("Health", "Each take is tested with its own sound left out of learning.");
  if (!model) {
    return [lead, noModelCard()];
  }
  const doubtful = takes.filter((take) => take.outcome === "wrong" && !take.checked);
  const missed = takes.filter((take) => take.outcome === "missed" && !take.checked);
  return [
    lead,
    health ? verdictCard(health) : untestedCard(takes),
    takeList(
      "These may be mislabelled",
      "Listen to each. If its label is right, the two sound alike, and more takes will help.",
      doubtful,
    ),
    health?.verdict !== "untested" &&
      takeList(
        "These were not recognised",
        "They may be cut off, noisy, or worded like no other take.",
        missed,
      ),
    model.alike.length > 0 &&
      h(
        "section",
        h("h2", "These sound alike"),
        h("p.note", "A different word for one of each pair would be safer."),
        h(
          "ul.chips",
          model.alike.map(([first, second]) => h("li.chip", h("bdi", first), " and ", h("bdi", second))),
        ),
      ),
    h(
      "section",
      h("h2", "What it learned"),
      h("p.note", "The report shows the words and sentences that it found, each with its sound."),
      h(
        "div.row",
        button(
          isReportOpen ? "Hide the report" : "Show the report",
          () => ((isReportOpen = !isReportOpen), redraw()),
          { "aria-expanded": String(isReportOpen) },
        ),
        button("Learn afresh", askToLearnAfresh, { class: "quiet" }),
      ),
      isReportOpen &&
        h("iframe.report", { title: "The report", src: `/console/report?version=${model.version}` }),
    ),
  ];
}

export function askToLearnAfresh() {
  const text =
    "It starts again from this folder’s takes and imports. Anything else that was done to the model, such as an edit by hand, is lost.";
  openDialog("Learn afresh?", () => h("p", text), { action: "Learn afresh", submit: () => learn(true) });
}

function untestedCard(takes) {
  return takes.some((take) => !take.typed)
    ? emptyCard(
        "This model has not been tested",
        "Learning it afresh tests every take.",
        button("Learn afresh", askToLearnAfresh),
      )
    : emptyCard(
        "This model has not been tested",
        "It was made from typed sentences alone. Keep a few utterances under Try, and they will be tested.",
      );
}

function verdictCard({ verdict, commands, others, at_least }) {
  const [tone, title, advice] = VERDICTS[verdict];
  const { right = 0, missed = 0, wrong = 0 } = commands;
  const [tested, ignored, accepted] = [right + missed + wrong, others.right ?? 0, others.wrong ?? 0];
  const newer = store.state.takes.filter((take) => !take.outcome && !take.typed && !take.problem).length;
  const tile = (count, label, itsTone) =>
    h("div", h("dt", label), h("dd", String(count), bar(count / (tested || 1), itsTone)));
  return h(
    "section.card.verdict",
    { class: tone },
    h("h2", title),
    h("p", advice),
    verdict !== "untested" && [
      h(
        "dl.tiles",
        tile(right, "understood rightly", "good"),
        tile(missed, "not understood", "warn"),
        tile(wrong, "taken for something else", "bad"),
      ),
      h(
        "p",
        `That is ${percent(right / tested)} of ${counted(tested, "take")}. With this many, the true share could be as low as ${percent(at_least)}, and lower on another day, or in another voice or room.`,
      ),
    ],
    newer > 0 &&
      h("p", `Not tested yet, since they came after it last learned afresh: ${counted(newer, "take")}.`),
    store.state.prompts.length > 0 &&
      h("p", "Some commands or values want more takes. ", h("a", { href: "#record" }, "Record them")),
    h(
      "div.row",
      h(
        "p.grow",
        ignored + accepted
          ? `It ignored ${ignored} of ${counted(ignored + accepted, "take")} of other talk.`
          : "It has not been tested on talk that it should ignore.",
      ),
      button("Record other talk", () => promptFor(null)),
    ),
  );
}

function takeList(title, note, takes) {
  return (
    takes.length > 0 &&
    h(
      "section",
      { key: title },
      h("h2", title),
      h("p.note", note),
      h("ul.card.list", takes.slice(0, MOST_SHOWN).map(doubtRow)),
    )
  );
}

function doubtRow(take) {
  const label = (meaning) => () => edit({ do: "label take", take: take.id, meaning });
  return h(
    "li.doubt",
    { key: take.id },
    playTake(take),
    h(
      "div.grow",
      h("p", h("span.note", "Labelled"), " ", labelsView(take)),
      take.heard && h("p", h("span.note", "Sounded like"), " ", meaningView(take.heard)),
    ),
    h(
      "span.tools",
      { role: "group", "aria-label": takeInWords(take) },
      take.meanings.length <= 1 && button("The label is right", label(take.meanings[0] ?? null)),
      take.heard ? button("It meant that", label(take.heard)) : button("It meant…", () => relabel(take)),
      deleteTake(take),
    ),
  );
}
