// The view in which something is said, understood, and corrected.

import { call } from "./api.js";
import { h } from "./dom.js";
import { identity, inWords, meaningView, renamed } from "./meanings.js";
import { cancelListening, listen, microphone, microphoneView } from "./microphone.js";
import { sendTake } from "./outbox.js";
import { pickMeaning } from "./picker.js";
import { playButton } from "./player.js";
import { announce, edit, preferences, redraw, store, undo, watch } from "./store.js";
import { bar, button, fileButton, heading, icon, noModelCard, percent, textInput } from "./widgets.js";

/** {sound, url, text, version, result, problem, transcript, correction: {meaning, renames, id, undo, isLearned}} */
let trial = null;
/** The meaning of the speech so far. It is only ever shown. */
let interim = null;

// The last sound is heard again by each new model, so that a correction can be seen to work.
watch(() => {
  const version = store.state?.model?.version;
  if (trial && version && version !== trial.version && !store.trouble && location.hash === "#try")
    parse(trial);
});

function begin(sound, text = null) {
  if (trial?.url) URL.revokeObjectURL(trial.url);
  trial = { sound, text, url: text === null && URL.createObjectURL(sound) };
  redraw();
}

function beginTyped(event) {
  event.preventDefault();
  cancelListening();
  const text = event.target.elements.text.value;
  begin(new Blob([JSON.stringify({ text })]), text);
}

function beginSpoken() {
  interim = null;
  listen(begin, store.state.model && ((meaning) => ((interim = meaning), redraw())));
}

async function parse(own) {
  const version = (own.version = store.state.model.version);
  const answer = await call("POST", "try", { body: own.sound }).then(
    (result) => ({ result, problem: null }),
    (refusal) => ({ result: null, problem: refusal.message }),
  );
  if (own !== trial || own.version !== version) return;
  Object.assign(own, answer);
  announce(
    own.problem ??
      `${title(own)}${own.result.meaning ? `: ${inWords(own.result.meaning)}, ${percent(own.result.confidence)} sure` : ""}`,
  );
  redraw();
  document.querySelector(".result")?.scrollIntoView({ block: "nearest" });
  if (own.result && own.url && own.transcript === undefined) transcribe(own);
}

async function transcribe(own) {
  own.transcript = null;
  const answer = await call("POST", "try", { query: { stage: "transcript" }, body: own.sound }).catch(() => null);
  own.transcript = answer?.transcript ?? null;
  redraw();
}

async function correct(meaning) {
  const own = trial;
  const correction = (own.correction = { meaning, renames: store.state.renames.length });
  announce("Learning from it.");
  redraw();
  const outcome = await sendTake(own.sound, { meaning, checked: true, speaker: preferences.speaker || null });
  if (outcome.refused) own.correction = null;
  else if (!outcome.waiting) {
    await parse(own);
    Object.assign(correction, outcome, { isLearned: true });
  }
  redraw();
}

function takeBack({ id, undo: change }) {
  return change ? undo(change) : edit({ do: "remove take", take: id });
}

/** A correction that has been undone, here or in another tab, is no longer shown. */
function standing(correction) {
  const { takes, changes } = store.state;
  const isUndone = changes.some(({ id, undone_by }) => id === correction?.undo && undone_by);
  const isGone = correction?.isLearned && (isUndone || !takes.some(({ id }) => id === correction.id));
  return isGone ? null : correction;
}

export function tryView() {
  const { model, learning } = store.state;
  const lead = heading(
    "Try",
    "Say or type a command, and see what it makes of it. Nothing is switched, and nothing is kept unless you say so.",
  );
  if (!model && learning.status !== "learning") {
    return [lead, noModelCard()];
  }
  return [
    lead,
    h(
      "section.card.stage.small",
      { "aria-label": "Your voice" },
      microphoneView("Speak", beginSpoken),
      h(
        "p.interim",
        { "aria-hidden": "true" },
        microphone.phase === "hearing" && interim && ["So far: ", meaningView(interim)],
      ),
      h(
        "form.add",
        { onsubmit: beginTyped },
        textInput({ name: "text", required: true, "aria-label": "Type a sentence", placeholder: "or type a sentence" }),
        h("button", "Try it"),
      ),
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

function title(own) {
  const { result } = own;
  const correction = standing(own.correction);
  const isNew = correction?.isLearned;
  if (result.meaning) return isNew ? "Now understood as" : "Understood as";
  return isNew && !correction.meaning ? "Now ignored" : "Not understood";
}

function resultView(own) {
  const { result, problem } = own;
  const correction = standing(own.correction);
  if (problem) return h("p.callout.bad", problem);
  if (!result)
    return h(
      "p.note",
      store.state.model ? "Listening to it…" : "It is still learning. The answer will appear here.",
    );
  const { meaning, confidence, partial, alternatives } = result;
  return [
    h("div.row", h("h2.grow", title(own)), own.url && playButton(own.url, "what was said")),
    meaning && [h("p.prompt", meaningView(meaning)), confidenceView(confidence, "good")],
    !meaning && h("p.note", "Nothing would be done."),
    partial &&
      h(
        "p.why",
        "This much was clear: ",
        meaningView(partial.meaning),
        partial.lacks.length > 0 && [", but not ", h("bdi", partial.lacks.join(", "))],
      ),
    correction ? correctionView(correction, result) : verdictButtons(meaning, partial?.meaning ?? alternatives[0]?.meaning),
    // These come below the buttons, which must not move when the transcript arrives.
    own.text !== null && h("p.why", "You typed: ", h("q", h("bdi", own.text))),
    own.transcript && h("p.why.transcript", "Transcript: ", h("q", h("bdi", own.transcript))),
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

function correctionView(correction, result) {
  const { isLearned } = correction;
  const meaning = renamed(correction.meaning, correction.renames);
  const isRight = identity(result.meaning) === identity(meaning);
  const outcome = !isLearned
    ? "Learning it…"
    : isRight
      ? "Learned."
      : "It is kept, but it needs more takes like this one.";
  return h(
    "div.callout.row",
    { class: isLearned && isRight ? "good" : "" },
    isLearned && isRight && icon("right"),
    h("div.grow", h("p", outcome), meaningView(meaning)),
    button("Take it back", () => isLearned && takeBack(correction), { "aria-disabled": !isLearned && "true" }),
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
