// What surrounds every view: the navigation, the model's status, warnings, and undoing.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { outbox, unsent } from "./outbox.js";
import { change, learn, notify, store, undo } from "./store.js";
import { button, counted, icon, iconButton, when } from "./widgets.js";

const CHANGES_SHOWN = 50;

export function frameView(views, current) {
  const { state } = store;
  const link = ([name, { title, icon: picture, count }]) =>
    h(
      "a",
      { href: `#${name}`, "aria-current": name === current && "page" },
      icon(picture),
      h("span", title),
      state &&
        count?.(state) > 0 &&
        h("span.count", h("span.unseen", ", "), String(count(state)), h("span.unseen", " waiting")),
    );
  const [tone, words] = status();
  return [
    h("div.brand", h("img", { src: "console/page/icon.svg", alt: "slu" }), h("bdi", state?.name ?? "slu")),
    h("nav", { "aria-label": "Views" }, Object.entries(views).map(link)),
    h(
      "div.foot",
      h("p.status", { class: tone }, words),
      state && button(h("span", "Changes"), showChanges, { icon: "undo", class: "quiet" }),
    ),
  ];
}

function status() {
  const { state, trouble } = store;
  if (trouble?.status === 0) return ["bad", "Not connected"];
  if (!state) return ["", "Connecting…"];
  if (state.learning.status === "learning") return ["busy", "Learning…"];
  if (state.learning.status !== "current") return ["warn", "Not up to date"];
  return state.model ? ["good", "Ready"] : ["", "No model yet"];
}

export function warningsView() {
  const { state, trouble } = store;
  const waiting = unsent().length;
  const kept = `${counted(waiting, "take")} will be sent from this browser${outbox.isDurable ? "" : ", if this page stays open"}.`;
  const callout = (tone, text, ...actions) =>
    h("div.callout.row", { class: tone }, h("p.grow", text), actions);
  const afresh = button("Learn afresh", () => learn(true));
  const { status: learning, problem } = state?.learning ?? {};
  return h(
    "div.warnings",
    { role: "alert" },
    trouble &&
      callout("warn", [
        trouble.message,
        !trouble.status && state && " You can go on recording.",
        waiting > 0 && ` ${kept}`,
      ]),
    !trouble && waiting > 0 && outbox.trouble && callout("warn", `${outbox.trouble.message} ${kept}`),
    learning === "failed" &&
      callout(
        "bad",
        `It could not learn: ${problem}`,
        button("Try again", () => learn()),
        afresh,
      ),
  );
}

export function noticeView() {
  const { notice } = store;
  return (
    notice &&
    h(
      "div.notice",
      { class: notice.isError && "error" },
      h("p.grow", notice.text),
      notice.undo && button(notice.isUndoing ? "Redo" : "Undo", () => undo(notice.undo, !notice.isUndoing)),
      notice.redo && button("Record it again", () => (notify(null), notice.redo())),
      iconButton("close", "Dismiss", () => notify(null)),
    )
  );
}

function showChanges() {
  let most = CHANGES_SHOWN;
  let outcome = null;
  const undoHere = async (id) => {
    await undo(id);
    outcome = store.notice?.text;
    notify(null);
  };
  const row = ({ id, label, time, undone_by }) => {
    const action = undone_by ? "Redo" : "Undo";
    return h(
      "li",
      { key: id },
      h("div.grow", undone_by ? h("s", label) : label, h("p.note", when(time))),
      button(action, () => undoHere(undone_by ?? id), { "aria-label": `${action}: ${label}` }),
    );
  };
  const content = (redraw) => {
    const { changes } = store.state;
    return [
      h("p.note", "Each can be undone for 30 days. Until then, deleted takes stay on the disk."),
      h("div", { role: "status" }, outcome && h("p.callout", outcome)),
      changes.length ? h("ul.list", changes.slice(0, most).map(row)) : h("p", "There is nothing to undo."),
      changes.length > most && button("Show more", () => ((most += CHANGES_SHOWN), redraw())),
    ];
  };
  openDialog("Changes", content, { others: [["Make all final", askToMakeFinal]] });
}

function askToMakeFinal() {
  const until = store.state.last_change;
  const text = "None of these changes can be undone afterwards, and deleted takes are gone for good.";
  openDialog("Make all changes final?", () => h("p", text), {
    others: [["Make them final", () => change("DELETE", "changes", { query: { until } })]],
    isQuestion: true,
  });
  document.querySelector("dialog button").focus();
}
