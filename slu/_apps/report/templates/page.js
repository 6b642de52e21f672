"use strict";

// One sound plays at a time: a whole clip, or the span of it that a mark covers.
const audio = document.body.appendChild(new Audio());
let playing = null;

function stop() {
  audio.pause();
  playing?.button.setAttribute("aria-pressed", "false");
  playing?.timeline?.style.removeProperty("--played");
  playing = null;
}

function follow(started) {
  if (playing !== started) return;
  if (audio.ended || audio.currentTime >= playing.end) return stop();
  playing.timeline?.style.setProperty("--played", audio.currentTime / playing.timeline.dataset.seconds);
  setTimeout(follow, 15, started);
}

function play(button) {
  const again = playing?.button === button;
  stop();
  if (again) return;
  const panel = button.closest(".utterance");
  const started = { button, timeline: panel?.querySelector(".timeline"), end: Number(button.dataset.end ?? Infinity) };
  playing = started;
  button.setAttribute("aria-pressed", "true");
  audio.src = (panel?.querySelector(".play") ?? button).dataset.sound;
  audio.currentTime = Number(button.dataset.start ?? 0);
  audio.play().then(() => follow(started), () => playing === started && stop());
}

function reveal(target) {
  if (target?.closest("[hidden]")) filter((find.value = ""));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
}

document.addEventListener("click", (event) => {
  const button = event.target.closest(".play, .mark");
  if (button) play(button);
  const link = event.target.closest("svg a");
  if (link) reveal(document.getElementById(link.href.baseVal.slice(1)));
});
document.addEventListener("keydown", (event) => event.key === "Escape" && stop());

const find = document.getElementById("find");

function filter(text) {
  const plain = (name) => name.normalize("NFKC").toLowerCase().replace(/[ _-]+/g, " ").trim();
  const has = (element) => plain(element.dataset.names).includes(plain(text));
  for (const group of document.querySelectorAll(".group")) {
    for (const entry of group.querySelectorAll(".entry")) entry.hidden = !has(entry) && !has(group);
    for (const fold of group.querySelectorAll("details")) fold.open = text.trim() !== "";
    group.hidden = !group.querySelector(".entry:not([hidden])");
  }
  document.getElementById("nothing").hidden = Boolean(document.querySelector(".group:not([hidden])"));
}

find.parentElement.hidden = false;
find.addEventListener("input", () => filter(find.value));

const slider = document.getElementById("threshold");

function showFigures() {
  const figures = JSON.parse(slider.dataset.figures)[Math.round(slider.value * 100)];
  for (const place of document.querySelectorAll("[data-figure]")) place.textContent = figures[place.dataset.figure];
  document.getElementById("needle").setAttribute("transform", `translate(${400 * slider.value})`);
}

if (slider) {
  slider.hidden = false;
  slider.addEventListener("input", showFigures);
  // On Back, a browser puts the thumb where it was left, and sends no event.
  addEventListener("pageshow", () => setTimeout(showFigures));
}
