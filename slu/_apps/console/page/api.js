// Calling the server.

const PATIENCE_MS = 150_000; // The server itself waits two minutes for a slow upload.

export class Refusal extends Error {
  /** `status` is 0 if the server could not be reached. */
  constructor(status, message) {
    super(message.replace(/^./, (letter) => (/^\S*[./:]/.test(message) ? letter : letter.toUpperCase())));
    this.status = status;
  }
}

/** A name for a request, by which the server knows it when it is sent again. */
export function newName() {
  return [...crypto.getRandomValues(new Uint32Array(3))].map((n) => n.toString(36).padStart(7, "0")).join("");
}

/** The answer's JSON, or null if it has none. */
export async function call(method, path, { query = {}, json, body, patience = PATIENCE_MS } = {}) {
  let response, text;
  try {
    response = await fetch(`console/${path}?${new URLSearchParams(query)}`, {
      method,
      body: json ? JSON.stringify(json) : body,
      headers: json ? { "content-type": "application/json" } : {},
      signal: AbortSignal.timeout(patience),
    });
    text = await response.text();
  } catch {
    throw new Refusal(0, "The server cannot be reached.");
  }
  const answer = response.headers.get("content-type")?.includes("json") && text ? JSON.parse(text) : null;
  if (response.status === 401) location.assign("login");
  if (!response.ok)
    throw new Refusal(response.status, answer?.error ?? `The server answered ${response.status}.`);
  return answer;
}
