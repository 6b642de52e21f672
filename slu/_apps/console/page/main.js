// Choosing the view, and keeping it in step with the server.

import { commandsView } from "./commands.js";
import { h, render } from "./dom.js";
import { frameView, noticeView, warningsView } from "./frame.js";
import { healthView } from "./health.js";
import { cancelListening } from "./microphone.js";
import { flush } from "./outbox.js";
import { stopPlaying } from "./player.js";
import { recordView } from "./record.js";
import { reviewView } from "./review.js";
import { learn, notify, redraw, refresh, store, undo, watch } from "./store.js";
import { tryView } from "./try.js";

const POLL_MS = { learning: 200, otherwise: 1000 };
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

addEventListener("hashchange", () => {
  cancelListening();
  stopPlaying();
  notify(null);
  main.querySelector("h1")?.focus();
  scrollTo(0, 0);
  if (store.state?.learning.status === "learning") learn(); // It may be waiting for more takes.
});

addEventListener("keydown", (event) => {
  if (event.key === "Escape") cancelListening();
  const isTyping = event.target.matches("input[type=text], dialog *");
  if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping && store.notice?.undo) {
    event.preventDefault();
    undo(store.notice.undo);
  }
});

document.querySelector(".skip").onclick = (event) => {
  event.preventDefault();
  main.focus();
};

async function keepInStep() {
  try {
    if (document.hidden && store.state) return;
    await refresh();
    if (store.trouble) return;
    await flush();
    if (store.state.learning.status === "behind") await learn();
  } finally {
    setTimeout(keepInStep, POLL_MS[store.state?.learning.status] ?? POLL_MS.otherwise);
  }
}

redraw();
keepInStep();
