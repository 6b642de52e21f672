// What the page knows. The server's state is fetched whole, so that every tab shows the same.

import { call } from "./api.js";

const POLL_PATIENCE_MS = 15_000;

export const store = {
  state: null,
  /** Why the state could not be fetched: a Refusal. */
  trouble: null,
  imported: { commands: [], omissions: [], problem: null },
  /** {text, undo, isError} */
  notice: null,
};

const watchers = [];
export const watch = (watcher) => watchers.push(watcher);
export const redraw = () => watchers.forEach((watcher) => watcher());

/** Choices that belong to this browser, not to the folder. */
export const preferences = { speaker: "", handsFree: false, pause: 1, lead: 0, beep: true, device: "" };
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
      store.imported = await fetchImported(state);
    store.state = state ?? store.state;
    store.trouble = null;
  } catch (refusal) {
    store.trouble = refusal;
  }
  if (state || store.trouble?.message !== before) redraw();
}

async function fetchImported(state) {
  const nothing = { commands: [], omissions: [], problem: null };
  try {
    return state.imports.names.length ? await call("GET", "imports") : nothing;
  } catch (refusal) {
    if (!refusal.status) throw refusal;
    return { ...nothing, problem: refusal.message };
  }
}

export function announce(text) {
  const line = document.createElement("p");
  line.textContent = text;
  document.getElementById("announcer").replaceChildren(line);
}

export function notify(text, more = {}) {
  store.notice = text ? { text, ...more } : null;
  if (text) announce(more.undo ? `${text}. Control Z undoes it.` : text);
  redraw();
}

/** Send a change, and show what came of it. A refusal is thrown. */
export async function change(method, path, options) {
  try {
    const answer = await call(method, path, options);
    await refresh();
    if (answer?.label) notify(answer.label, { undo: answer.undo });
  } catch (refusal) {
    await refresh();
    throw refusal;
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
export const undo = (id) => attempt(() => change("POST", `undo/${id}`));
export const learn = (afresh = false) => attempt(() => change("POST", "learn", { query: { afresh } }));
