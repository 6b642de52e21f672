// What surrounds every view: the navigation, the model's status, warnings, and undoing.

import { openDialog } from "./dialog.js";
import { h } from "./dom.js";
import { askToLearnAfresh } from "./health.js";
import { outbox, unsent } from "./outbox.js";
import { change, learn, notify, store, undo } from "./store.js";
import { button, counted, icon, iconButton, when } from "./widgets.js";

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
    h("div.brand", h("img", { src: "/console/page/icon.svg", alt: "slu" }), h("bdi", state?.name ?? "slu")),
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
  if (["learning", "behind"].includes(state.learning.status)) return ["busy", "Learning…"];
  if (state.learning.status !== "current") return ["warn", "Not up to date"];
  return state.model ? ["good", "Ready"] : ["", "No model yet"];
}

export function warningsView() {
  const { state, trouble } = store;
  const waiting = unsent().length;
  const kept = `${counted(waiting, "take")} will be sent from this browser${outbox.isDurable ? "" : ", if this page stays open"}.`;
  const callout = (tone, text, ...actions) =>
    h("div.callout.row", { class: tone }, h("p.grow", text), actions);
  const afresh = button("Learn afresh", askToLearnAfresh);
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
    learning === "edited" &&
      callout(
        "warn",
        problem ??
          "The model was changed outside this page, so what you removed or renamed here is still in it.",
        afresh,
      ),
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
      notice.undo && button("Undo", () => undo(notice.undo)),
      notice.redo && button("Redo it", () => (notify(null), notice.redo())),
      iconButton("close", "Dismiss", () => notify(null)),
    )
  );
}

function showChanges() {
  const row = ({ id, label, time }) =>
    h(
      "li",
      { key: id },
      h("div.grow", label, h("p.note", when(time))),
      button("Undo", () => undoHere(id), { "aria-label": `Undo: ${label}` }),
    );
  let outcome = null;
  const undoHere = async (id) => {
    await undo(id);
    outcome = store.notice?.text;
    notify(null);
  };
  const content = () => [
    h("p.note", "The last 100 can be undone for 30 days. Until then, deleted takes stay on the disk."),
    h("div", { role: "status" }, outcome && h("p.callout", outcome)),
    store.state.changes.length
      ? h("ul.list", store.state.changes.map(row))
      : h("p", "There is nothing to undo."),
  ];
  openDialog("Changes", content, { others: [["Make all final", () => change("DELETE", "changes")]] });
}
