// The view that says how far the served model can be trusted, and what to do about its weak commands.

import { recordOne } from "./commands.js";
import { h } from "./dom.js";
import { identity, meaningView } from "./meanings.js";
import { promptFor } from "./prompts.js";
import { edit, learn, redraw, store } from "./store.js";
import { deleteTake, labelsView, playTake, relabel, takeInWords } from "./takes.js";
import { bar, button, counted, emptyCard, heading, noModelCard, percent, toggle } from "./widgets.js";

const VERDICTS = {
  good: ["good", "It is doing well", "Try it in the room where it will be used, before you rely on it."],
  fair: ["warn", "It has weak spots", "Do not give it anything that must not go wrong."],
  poor: ["bad", "Do not rely on it yet", "It needs more takes of each command."],
  untested: ["", "It is too early to tell", "Keep a few utterances under Try, or record some takes."],
};
let isReportOpen = false;
/** The last state that had a verdict. Its lists stay in place while a new model is being checked. */
let checked = null;

export function healthView() {
  const { state } = store;
  const lead = heading("Health", "Every take is read again by the model that is being served.");
  if (!state.model) return [lead, noModelCard()];
  if (state.health) checked = state;
  const isBusy = !state.health || state.learning.status === "learning";
  const labels = (take) => JSON.stringify([take.id, take.checked, take.meanings.map(identity)]);
  const present = new Set(state.takes.map(labels));
  const takes = checked?.takes.filter((take) => present.has(labels(take))) ?? [];
  const isWrong = (reading) => reading && reading.outcome !== "right";
  const list = (title, note, rows) =>
    rows.length > 0 &&
    h("section", { key: title, "aria-busy": String(isBusy) }, h("h2", title), h("p.note", note), h("ul.card.list", rows));
  return [
    lead,
    isBusy ? emptyCard("Checking…", "The model is being learned, or is reading its takes.") : verdictCard(state),
    list("Weak commands", "Each with what to do about it.", checked?.health.weak.map(weakRow) ?? []),
    list(
      "Takes that it gets wrong",
      "Listen to each. Correct a wrong label, and delete a take that is cut off or noisy.",
      takes.filter((take) => isWrong(take.served)).map((take) => takeRow(take, take.served)),
    ),
    list(
      "Takes that it knows only by heart",
      "It gets these right now, but not when they were left out of learning. Check their labels, and record more like them.",
      takes
        .filter((take) => !isWrong(take.served) && isWrong(take.left_out))
        .map((take) => takeRow(take, take.left_out)),
    ),
    alikeView(state.model.alike),
    learnedView(state),
  ];
}

function verdictCard({ health: { verdict, served, left_out } }) {
  const [tone, title, advice] = VERDICTS[verdict];
  const total = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);
  const { right = 0, missed = 0, wrong = 0 } = served.commands;
  const [tested, unaided] = [total(served.commands), total(left_out.commands)];
  const tile = (count, label, itsTone) =>
    h("div", h("dt", label), h("dd", String(count), bar(count / tested, itsTone)));
  return h(
    "section.card.verdict",
    { class: tone },
    h("h2", title),
    h("p", advice),
    tested > 0 &&
      h(
        "dl.tiles",
        tile(right, "understood rightly", "good"),
        tile(missed, "not understood", "warn"),
        tile(wrong, "taken for something else", "bad"),
      ),
    tested > 0 &&
      h(
        "p",
        "It has learned these takes, so new utterances will fare worse. ",
        left_out.verdict !== "untested" &&
          `With each left out of learning, it got ${left_out.commands.right ?? 0} of ${counted(unaided, "take")} right. With so few takes, the true share could be as low as ${percent(left_out.at_least)}.`,
      ),
    h(
      "div.row",
      h(
        "p.grow",
        total(served.others)
          ? `It ignores ${served.others.right ?? 0} of ${counted(total(served.others), "take")} of other talk.`
          : "It has not been tested on talk that it should ignore.",
      ),
      button("Record other talk", () => promptFor(null)),
    ),
  );
}

function weakRow({ intent, problem, advice }) {
  const prompt = store.state.prompts.find(({ meaning }) => meaning.intent === intent);
  const record = () => (prompt ? promptFor(prompt.meaning) : recordOne(intent));
  return h(
    "li.weak",
    { key: intent },
    h("div.grow", h("strong", h("bdi", intent)), h("p", problem), h("p.note", advice)),
    h("span.tools", button("Record", record, { icon: "microphone", "aria-label": `Record ${intent}` })),
  );
}

function takeRow(take, { heard }) {
  const label = (meaning) => () => edit({ do: "label take", take: take.id, meaning });
  return h(
    "li.doubt",
    { key: take.id },
    playTake(take),
    h(
      "div.grow",
      take.typed && h("p", h("span.note", "Typed"), " ", h("bdi", take.typed)),
      h("p", h("span.note", "Labelled"), " ", labelsView(take)),
      h("p", h("span.note", "Read as"), " ", heard ? meaningView(heard) : "nothing"),
    ),
    h(
      "span.tools",
      { role: "group", "aria-label": takeInWords(take) },
      take.meanings.length <= 1 && !take.checked && button("The label is right", label(take.meanings[0] ?? null)),
      heard && button("It meant that", label(heard)),
      button("It meant…", () => relabel(take)),
      deleteTake(take),
    ),
  );
}

function alikeView(pairs) {
  return (
    pairs.length > 0 &&
    h(
      "section",
      { key: "alike" },
      h("h2", "These sound alike"),
      h("p.note", "A different word for one of each pair would be safer."),
      h(
        "ul.chips",
        pairs.map(([first, second]) => h("li.chip", h("bdi", first), " and ", h("bdi", second))),
      ),
    )
  );
}

function learnedView({ model, has_start, settings }) {
  const toggleReport = () => ((isReportOpen = !isReportOpen), redraw());
  return h(
    "section",
    { key: "learned" },
    h("h2", "What it learned"),
    h("p.note", "The report shows its words and sentences, each with its sound. Learning afresh loses nothing."),
    h(
      "div.row",
      button(isReportOpen ? "Hide the report" : "Show the report", toggleReport, {
        "aria-expanded": String(isReportOpen),
      }),
      button("Learn afresh", () => learn(true), { class: "quiet" }),
    ),
    has_start && [
      toggle("Build on the starting model", settings.use_start, (use_start) =>
        edit({ do: "choose", settings: { use_start } }),
      ),
      h("p.note", "It holds what was learned or edited outside this page. Without it, only takes and sentences count."),
    ],
    isReportOpen && h("iframe.report", { title: "The report", src: `console/report?version=${model.version}` }),
  );
}
