// The view in which something is said, understood, and corrected.

import { call } from "./api.js";
import { h } from "./dom.js";
import { identity, inWords, meaningView } from "./meanings.js";
import { cancelListening, listen, microphoneView } from "./microphone.js";
import { sendTake } from "./outbox.js";
import { pickMeaning } from "./picker.js";
import { playButton } from "./player.js";
import { announce, attempt, change, preferences, redraw, store, watch } from "./store.js";
import { bar, button, fileButton, heading, icon, noModelCard, percent } from "./widgets.js";

/** {sound, url, version, result, problem, correction: {meaning, id, version}} */
let trial = null;

// The last sound is heard again by each new model, so that a correction can be seen to work.
watch(() => {
  const version = store.state?.model?.version;
  if (trial && version && version !== trial.version && !store.trouble && location.hash === "#try")
    parse(trial);
});

function begin(sound) {
  if (trial) URL.revokeObjectURL(trial.url);
  trial = { sound, url: URL.createObjectURL(sound) };
  redraw();
}

async function parse(own) {
  const version = (own.version = store.state.model.version);
  const answer = await call("POST", "try", { body: own.sound }).then(
    (result) => ({ result, problem: null }),
    (refusal) => ({ result: null, problem: refusal.message }),
  );
  if (own !== trial || own.version !== version) return;
  Object.assign(own, answer, { heardBy: version });
  announce(
    own.problem ??
      `${title(own)}${own.result.meaning ? `: ${inWords(own.result.meaning)}, ${percent(own.result.confidence)} sure` : ""}`,
  );
  redraw();
  document.querySelector(".result")?.scrollIntoView({ block: "nearest" });
}

async function correct(meaning) {
  const own = trial;
  const details = {
    meaning,
    checked: true,
    speaker: preferences.speaker || null,
    replacing: own.correction?.id ?? null,
  };
  const version = store.state.model.version;
  const outcome = await sendTake(own.sound, details);
  if (outcome.refused) return;
  own.correction = { meaning, id: outcome.id, version };
  announce("Kept as a take. Learning from it.");
  redraw();
}

async function takeBack() {
  const own = trial;
  const json = { do: "remove take", take: own.correction.id };
  if (await attempt(() => change("POST", "edit", { json }))) own.correction = null;
  redraw();
}

export function tryView() {
  const { model, learning } = store.state;
  const lead = heading(
    "Try",
    "Say a command, and see what it makes of it. Nothing is switched, and nothing is kept unless you say so.",
  );
  if (!model && !["learning", "behind"].includes(learning.status)) {
    return [lead, noModelCard()];
  }
  return [
    lead,
    h(
      "section.card.stage.small",
      { "aria-label": "Your voice" },
      microphoneView("Speak", () => listen(begin)),
      h(
        "div.row.centred",
        fileButton(
          "Upload a recording",
          { accept: "audio/*,video/*" },
          ([file]) => (cancelListening(), begin(file)),
        ),
      ),
    ),
    trial && h("section.card.result", { "aria-label": "Result" }, resultView(trial)),
  ];
}

function title({ result, correction, heardBy }) {
  const isNew = correction && heardBy > correction.version;
  if (result.meaning) return isNew ? "Now understood as" : "Understood as";
  return isNew && !correction.meaning ? "Now ignored" : "Not understood";
}

function resultView(own) {
  const { result, problem, correction } = own;
  if (problem) return h("p.callout.bad", problem);
  if (!result)
    return h(
      "p.note",
      store.state.model ? "Listening to it…" : "It is still learning. The answer will appear here.",
    );
  const { meaning, confidence, partial, alternatives } = result;
  return [
    h("div.row", h("h2.grow", title(own)), playButton(own.url, "what was said")),
    meaning && [h("p.prompt", meaningView(meaning)), confidenceView(confidence, "good")],
    !meaning && h("p.note", "Nothing would be done."),
    partial &&
      h(
        "p.why",
        "This much was clear: ",
        meaningView(partial.meaning),
        partial.lacks.length > 0 && [", but not ", h("bdi", partial.lacks.join(", "))],
      ),
    correction ? correctionView(own) : verdictButtons(meaning, partial?.meaning ?? alternatives[0]?.meaning),
    alternatives.length > 0 && [
      h("h3", meaning ? "Or perhaps" : "The nearest"),
      h("ul.list", alternatives.map(alternativeRow)),
    ],
  ];
}

function confidenceView(confidence, tone) {
  return h("span.confidence", bar(confidence, tone), `${percent(confidence)} sure`);
}

function verdictButtons(meaning, nearest) {
  return h(
    "div.row",
    meaning && button("That’s right", () => correct(meaning), { icon: "right", class: "primary" }),
    button("It meant…", () => pickMeaning("What did it mean?", "Learn this", meaning ?? nearest, correct)),
    button("That was no command", () => correct(null)),
  );
}

function correctionView({ correction, result, heardBy }) {
  const isLearned = heardBy > correction.version && store.state.learning.status !== "learning";
  const isRight = identity(result.meaning) === identity(correction.meaning);
  const outcome = !isLearned
    ? "Learning it…"
    : isRight
      ? "Learned."
      : "Learned, but it needs more takes like this one.";
  return h(
    "div.callout.row",
    { class: isLearned && isRight ? "good" : "" },
    isLearned && isRight && icon("right"),
    h("div.grow", h("p", outcome), meaningView(correction.meaning)),
    button("Take it back", takeBack),
  );
}

function alternativeRow({ meaning, confidence }) {
  const choose = button("It meant this", () => correct(meaning), {
    "aria-label": `It meant this: ${inWords(meaning)}`,
  });
  return h(
    "li",
    { key: identity(meaning) },
    h("div.grow", meaningView(meaning)),
    h("span.tools", confidenceView(confidence), choose),
  );
}
