// What the page knows. The server's state is fetched whole, so that every tab shows the same.

import { call, newName } from "./api.js";

const POLL_PATIENCE_MS = 15_000;
const RESENDINGS = 5;
const NO_IMPORTS = { commands: [], omissions: [] };

export const store = {
  state: null,
  /** Why the state could not be fetched: a Refusal. */
  trouble: null,
  imported: NO_IMPORTS,
  /** {text, undo, isUndoing, redo, isError} */
  notice: null,
};

const watchers = [];
export const watch = (watcher) => watchers.push(watcher);
export const redraw = () => watchers.forEach((watcher) => watcher());

/** Choices that belong to this browser, not to the folder. */
// With a shorter pause, a slow speaker would store half a command. Space ends a take at once.
export const preferences = { speaker: "", handsFree: false, pause: 2, lead: 0, beep: true, device: "" };
try {
  Object.assign(preferences, JSON.parse(localStorage.getItem("slu")));
} catch {
  // Storage is forbidden, so the defaults hold.
}

export function prefer(changes) {
  Object.assign(preferences, changes);
  try {
    localStorage.setItem("slu", JSON.stringify(preferences));
  } catch {
    // They hold until the page is closed.
  }
  redraw();
}

let fetching = Promise.resolve();

/** One at a time, so that an old answer never replaces a newer one. */
export function refresh() {
  return (fetching = fetching.then(fetchState, fetchState));
}

async function fetchState() {
  const query = {
    known: store.state?.stamp ?? "",
    ...(preferences.speaker && { speaker: preferences.speaker }),
  };
  const before = store.trouble?.message;
  let state = null;
  try {
    state = await call("GET", "state", { query, patience: POLL_PATIENCE_MS });
    if (state && state.imports.stamp !== store.state?.imports.stamp)
      store.imported = state.imports.names.length ? await call("GET", "imports") : NO_IMPORTS;
    store.state = state ?? store.state;
    store.trouble = null;
  } catch (refusal) {
    store.trouble = refusal;
  }
  if (state || store.trouble?.message !== before) redraw();
}

export function announce(text) {
  const line = document.createElement("p");
  line.textContent = text;
  document.getElementById("announcer").replaceChildren(line);
}

export function notify(text, more = {}) {
  store.notice = text ? { text, ...more } : null;
  if (text) announce(more.undo && !more.isUndoing ? `${text}. Control Z undoes it.` : text);
  redraw();
}

/** Send a change, and show what came of it. A refusal is thrown. */
export async function change(method, path, { query, isUndoing, ...options } = {}) {
  const named = { ...options, query: { ...query, request: newName() } };
  const answer = await sendUntilAnswered(method, path, named).finally(refresh);
  if (answer?.label) notify(answer.label, { undo: answer.undo, isUndoing });
}

/** The server may be restarting. It does a named request once, however often it arrives. */
async function sendUntilAnswered(method, path, options) {
  for (let left = RESENDINGS; ; left--) {
    try {
      return await call(method, path, options);
    } catch (refusal) {
      if (refusal.status || !left) throw refusal;
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

/** Whether it worked. A refusal is shown. */
export async function attempt(work) {
  try {
    await work();
    return true;
  } catch (refusal) {
    notify(refusal.message, { isError: true });
    return false;
  }
}

export const sendEdit = (json) => change("POST", "edit", { json });
export const edit = (json) => attempt(() => sendEdit(json));
export const undo = (id, isUndoing = true) => attempt(() => change("POST", `undo/${id}`, { isUndoing }));
export const learn = (afresh = false) => attempt(() => change("POST", "learn", { query: { afresh } }));

/** Undo what the notice tells of, or else the newest change that still stands. */
export function undoLast() {
  const { notice, state } = store;
  const id = (!notice?.isUndoing && notice?.undo) || state?.changes.find((each) => !each.undone_by)?.id;
  return id ? undo(id) : notify("There is nothing to undo.");
}
