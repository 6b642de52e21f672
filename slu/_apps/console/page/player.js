// Playing one sound at a time.

import { notify, redraw } from "./store.js";
import { iconButton } from "./widgets.js";

const audio = new Audio();
let playing = null;

export function stopPlaying() {
  if (!playing) return;
  playing = null;
  audio.pause();
  redraw();
}

audio.onended = stopPlaying;

function play(url) {
  audio.src = playing = url;
  audio.play().catch((error) => {
    if (error.name === "AbortError") return;
    stopPlaying();
    notify("That sound could not be played.", { isError: true });
  });
  redraw();
}

export function playButton(url, what) {
  const button =
    playing === url
      ? iconButton("stop", `Stop ${what}`, stopPlaying)
      : iconButton("play", `Play ${what}`, () => play(url));
  button.classList.add("play");
  return button;
}
