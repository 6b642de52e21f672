// One modal dialog. The browser keeps the focus inside it, and gives it back afterwards.

import { h, rememberFocus, render } from "./dom.js";
import { watch } from "./store.js";
import { button } from "./widgets.js";

const dialog = document.getElementById("dialog");
const main = document.getElementById("main");
let draw = null;
let restoreFocus = null;

watch(() => dialog.open && draw());

/** `content()` is drawn anew at each change. The dialog stays open if `submit(formData)` throws. */
export function openDialog(title, content, { action, submit, others = [], isQuestion } = {}) {
  let problem = null;
  let isBusy = false;
  const run = async (work) => {
    if (isBusy) return;
    [isBusy, problem] = [true, null];
    own();
    try {
      await work();
      if (draw === own) dialog.close();
    } catch (refusal) {
      problem = refusal.message;
    }
    isBusy = false;
    if (draw === own) own();
  };
  const onsubmit = (event) => {
    event.preventDefault();
    run(() => submit(new FormData(event.target)));
  };
  const own = () =>
    render(
      dialog,
      h(
        "form",
        { onsubmit, "aria-busy": String(isBusy) },
        h("h2", { id: "dialog-title" }, title),
        content(own),
        h("div", { role: "alert" }, problem && h("p.callout.bad", problem)),
        h(
          "div.row.actions",
          action && h("button.primary", isBusy ? "Working…" : action),
          button(action || isQuestion ? "Cancel" : "Close", () => dialog.close()),
          others.map(([label, work]) => button(label, () => run(work), { class: "danger" })),
        ),
      ),
    );
  dialog.replaceChildren();
  (draw = own)();
  if (!dialog.open) {
    restoreFocus = rememberFocus(main);
    dialog.showModal();
  }
  dialog.querySelector("input[type=text]")?.select();
}

dialog.addEventListener("close", () => {
  if (dialog.open) return;
  dialog.replaceChildren(); // A typed token does not linger.
  const isLost = () => document.activeElement === document.body || dialog.contains(document.activeElement);
  if (isLost()) restoreFocus();
  // Chromium gives a text field its focus back without its caret, and what is typed then goes nowhere.
  const focused = isLost() ? main : document.activeElement;
  focused.blur();
  focused.focus({ preventScroll: true });
});
