// A take stays in the browser's own storage until the server has it on its disk.

import { call, newName } from "./api.js";
import { notify, redraw, refresh, store } from "./store.js";

const UNFIT = [413, 422]; // Sending it again would not help.

const held = new Map();
const outcomes = new Map();
export const outbox = { trouble: null, isDurable: true };

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("slu");
  opening.onupgradeneeded = () => opening.result.createObjectStore("takes", { keyPath: "take.id" });
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
}).catch(() => null);

async function stored(mode, use) {
  try {
    const transaction = (await database).transaction("takes", mode, { durability: "strict" });
    const request = use(transaction.objectStore("takes"));
    await new Promise((resolve, reject) =>
      Object.assign(transaction, { oncomplete: resolve, onabort: reject }),
    );
    return request.result;
  } catch {
    outbox.isDurable = false;
    return [];
  }
}

/** Another folder may be served at this address tomorrow, and must not get this one's takes. */
export function unsent() {
  return [...held.values()]
    .filter(({ folder }) => folder === store.state?.folder)
    .sort((a, b) => a.time - b.time);
}

/** Resolves to {id, fault, undo} once it is saved, {refused} if it is unfit, or {id, waiting} if it must wait. */
export async function sendTake(sound, details) {
  const id = newName();
  details = { renames: store.state.renames.length, ...details };
  const item = { take: { id, ...details }, sound: await sound.arrayBuffer(), folder: store.state.folder };
  item.time = Date.now();
  held.set(id, item);
  await stored("readwrite", (takes) => takes.put(item));
  if (!store.trouble) await flush();
  redraw();
  return outcomes.get(id) ?? { id, waiting: true };
}

let flushing = Promise.resolve();

export function flush() {
  return (flushing = flushing.then(sendAll, sendAll));
}

async function sendAll() {
  for (const item of await stored("readonly", (takes) => takes.getAll())) held.set(item.take.id, item);
  for (const { take, sound } of unsent()) {
    try {
      const query = { take: JSON.stringify(take), folder: store.state.folder };
      outcomes.set(take.id, await call("POST", "takes", { query, body: sound }));
    } catch (refusal) {
      if (!UNFIT.includes(refusal.status)) {
        outbox.trouble = refusal;
        return redraw();
      }
      outcomes.set(take.id, { refused: refusal.message });
      notify(refusal.message, { isError: true });
    }
    await stored("readwrite", (takes) => takes.delete(take.id));
    await refresh();
    held.delete(take.id);
    outbox.trouble = null;
    redraw();
  }
}

addEventListener("beforeunload", (event) => {
  if (held.size && !outbox.isDurable) event.preventDefault();
});
