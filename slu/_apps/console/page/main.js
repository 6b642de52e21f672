// Choosing the view, and keeping it in step with the server.

import { commandsView } from "./commands.js";
import { h, render } from "./dom.js";
import { frameView, noticeView, warningsView } from "./frame.js";
import { healthView } from "./health.js";
import { cancelListening, prepareMicrophone } from "./microphone.js";
import { flush } from "./outbox.js";
import { stopPlaying } from "./player.js";
import { recordView } from "./record.js";
import { reviewView } from "./review.js";
import { learn, notify, redraw, refresh, store, undoLast, watch } from "./store.js";
import { tryView } from "./try.js";

const POLL_MS = { busy: 200, idle: 1000 };
const DOUBLE_TAP = { milliseconds: 400, pixels: 30 };
const VIEWS = {
  commands: { title: "Commands", icon: "commands", draw: commandsView },
  record: { title: "Record", icon: "microphone", draw: recordView },
  try: { title: "Try", icon: "try", draw: tryView },
  review: { title: "Review", icon: "review", draw: reviewView, count: (state) => state.review.length },
  health: { title: "Health", icon: "health", draw: healthView },
};
const main = document.getElementById("main");
const current = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "commands");

watch(() => {
  const view = VIEWS[current()];
  document.title = `${view.title} · ${store.state?.name ?? "slu"}`;
  render(document.getElementById("frame"), frameView(VIEWS, current()));
  render(main, warningsView(), store.state && h("div.view", { key: current() }, view.draw()));
  const notice = document.getElementById("notice");
  const hadFocus = notice.contains(document.activeElement);
  render(notice, noticeView());
  if (hadFocus && !store.notice) main.focus({ preventScroll: true });
});

let speaksOnArrival = false;

addEventListener("hashchange", () => {
  cancelListening();
  stopPlaying();
  notify(null);
  main.querySelector("h1")?.focus();
  scrollTo(0, 0);
  if (speaksOnArrival) main.querySelector(".speak")?.click();
  speaksOnArrival = false;
  if (store.state?.learning.status === "learning") learn(); // It may be waiting for more takes.
});

addEventListener("keydown", (event) => {
  const { key, target, repeat } = event;
  if (key === "Escape") cancelListening();
  // A key that is held down would press whichever button comes to have the focus.
  if (repeat && ["Enter", " "].includes(key) && target.matches("button")) event.preventDefault();
  if (target.closest("dialog")) return;
  const isTyping = target.matches("input[type=text]") && target.value !== "";
  const hasModifier = event.ctrlKey || event.metaKey;
  if (key.toLowerCase() === "z" && hasModifier && !event.shiftKey && !isTyping) {
    event.preventDefault();
    if (!repeat) undoLast();
  } else if (key === " " && !hasModifier && !target.matches("button, input, select, summary")) {
    event.preventDefault();
    if (!repeat) speak();
  }
});

/** Start or end a take. A view that has no microphone hands over to one that has. */
function speak() {
  const button = main.querySelector(".speak");
  const view = store.state?.prompts.length ? "record" : store.state?.model && "try";
  if (button) return button.click();
  if (!view || view === current()) return;
  speaksOnArrival = true;
  location.hash = `#${view}`;
}

// After a click the next row may slide under the pointer, so the second half of a double click does nothing.
let lastTap = null;
addEventListener("pointerup", (event) => {
  const { milliseconds, pixels } = DOUBLE_TAP;
  const { timeStamp, x, y, pointerType } = event;
  const isNear = lastTap && Math.hypot(x - lastTap.x, y - lastTap.y) < pixels;
  const isSecond = pointerType === "touch" && isNear && timeStamp - lastTap.timeStamp < milliseconds;
  lastTap = { timeStamp, x, y, isSecond };
});
addEventListener(
  "click",
  (event) => {
    const isSecond = event.detail > 1 || (event.detail === 1 && lastTap?.isSecond);
    if (!isSecond || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

document.querySelector(".skip").onclick = (event) => {
  event.preventDefault();
  main.focus();
};

async function keepInStep() {
  try {
    if (document.hidden && store.state) return;
    await refresh();
    if (store.trouble) return;
    prepareMicrophone();
    await flush();
  } finally {
    const { learning, model, health } = store.state ?? {};
    const isBusy = learning?.status === "learning" || (model && !health);
    setTimeout(keepInStep, isBusy ? POLL_MS.busy : POLL_MS.idle);
  }
}

redraw();
keepInStep();
