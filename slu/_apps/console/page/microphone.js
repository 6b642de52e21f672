// The microphone is open only while a take is being recorded, or hands-free recording goes on.

import { h } from "./dom.js";
import { followSpeech } from "./interim.js";
import { stopPlaying } from "./player.js";
import { preferences, redraw } from "./store.js";
import { Utterance } from "./utterance.js";
import { icon } from "./widgets.js";

const METER_BARS = 48;
const METER_RANGE_DB = 55;
const BEEP_SECONDS = 0.07;
const BEEP_DECAY_SECONDS = 0.18;

const ADVICE = {
  Insecure: [
    "This page is not secure, so the browser hides the microphone",
    "Start the server with “slu serve FOLDER --https” and open the https address that it prints, or use " +
      "localhost on the server itself. Uploading a recording works here too.",
  ],
  NotAllowedError: [
    "The microphone was refused",
    "Press the icon beside this page’s address, allow the microphone, and try again. If it is allowed there, " +
      "allow this browser to use it in your device’s privacy settings.",
  ],
  NotFoundError: [
    "No microphone was found",
    "Plug one in, open this page on a phone, or upload a recording.",
  ],
  NotReadableError: ["The microphone is busy", "Close the program or call that is using it, and try again."],
  Unloaded: ["The server cannot be reached", "Try again when it is back."],
  Unplugged: ["The microphone stopped", "It was unplugged, or another program took it. Try again."],
  Muted: ["The microphone gives only silence", "Unmute it, or choose another in the recording options."],
  Silent: ["No speech was heard", "Speak up or move closer, and try again."],
};

export const microphone = {
  /** "idle", "opening", "listening" or "hearing". */
  phase: "idle",
  /** [title, advice] */
  problem: isSecureContext ? null : ADVICE.Insecure,
  devices: [],
};

let context, loaded, session;
let attempts = 0;

/** Fetch the recorder while the server is there, so that recording works when it is not. */
export function prepareMicrophone() {
  if (isSecureContext) loadRecorder().catch(() => {});
}

function loadRecorder() {
  context ??= new AudioContext();
  // A browser remembers for good that a module failed to load, so each attempt has an address of its own.
  return (loaded ??= context.audioWorklet.addModule(`console/page/capture.js?${attempts++}`).catch(() => {
    loaded = null;
    throw failure("Unloaded");
  }));
}

/**
 * Call `onSound` with each utterance, for as long as it resolves to true.
 * Whenever the speaker pauses, `onMeaningSoFar` gets what the model makes of it.
 */
export async function listen(onSound, onMeaningSoFar = null) {
  if (session) return;
  const own = (session = { finish: null, isLast: false, stream: null, onFrame: null, onMeaningSoFar });
  stopPlaying();
  microphone.problem = null;
  enter("opening");
  try {
    await open(own);
    while (session === own) {
      const sound = await hear(own);
      if (!sound || !(await onSound(sound)) || own.isLast) break;
    }
  } catch (error) {
    microphone.problem = ADVICE[error.name] ?? ["The microphone could not be used", error.message];
  } finally {
    own.stream?.getTracks().forEach((track) => track.stop());
    own.nodes?.forEach((node) => node.disconnect());
    if (session === own) session = null;
    if (!session) {
      context?.suspend();
      enter("idle");
    }
  }
}

/** End the take now, and keep it. */
export function finishListening() {
  if (!session?.finish) return cancelListening();
  session.isLast = true;
  session.finish(true);
}

export function cancelListening() {
  const ended = session;
  session = null;
  ended?.finish?.(false);
  if (ended) enter("idle");
}

function enter(phase) {
  if (microphone.phase === phase) return;
  microphone.phase = phase;
  if (phase === "idle") showLevels([]);
  redraw();
}

const failure = (name) => Object.assign(new Error(name), { name });
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

async function open(own) {
  if (!isSecureContext) throw failure("Insecure");
  const loading = loadRecorder();
  const resumed = context.resume(); // While the press still counts as a gesture.
  // What a browser does for calls would teach a sound that other microphones do not give.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  await loading;
  own.stream = await navigator.mediaDevices.getUserMedia({
    audio: { ...audio, deviceId: await chosenDevice() },
  });
  await resumed;
  const capture = new AudioWorkletNode(context, "capture", { channelCount: 1, channelCountMode: "explicit" });
  capture.port.onmessage = ({ data }) => own.onFrame?.(data);
  own.nodes = [context.createMediaStreamSource(own.stream), capture];
  own.nodes[0].connect(capture).connect(context.destination);
  inputs().then((devices) => (microphone.devices = devices));
}

async function inputs() {
  return (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
}

async function chosenDevice() {
  const isThere =
    preferences.device && (await inputs()).some(({ deviceId }) => deviceId === preferences.device);
  return isThere ? { exact: preferences.device } : undefined;
}

async function hear(own) {
  enter("opening");
  await sleep(preferences.lead);
  if (preferences.beep && session === own) await beep();
  if (session !== own) return null;
  const utterance = new Utterance(preferences.pause);
  const [track] = own.stream.getTracks();
  const follower = own.onMeaningSoFar && followSpeech(context.sampleRate, own.onMeaningSoFar);
  const isWanted = await new Promise((resolve, reject) => {
    own.finish = resolve;
    track.onended = () => reject(failure("Unplugged"));
    if (track.readyState === "ended") track.onended();
    own.onFrame = (frame) => {
      utterance.add(frame);
      enter(utterance.speech ? "hearing" : "listening");
      showLevels(utterance.levels.slice(-METER_BARS));
      if (utterance.isOver) resolve(true);
      else follower?.send(frame);
    };
  }).finally(() => {
    own.finish = own.onFrame = null;
    follower?.close();
  });
  if (!isWanted) return null;
  if (utterance.isDead) throw failure("Muted");
  if (!utterance.speech && !own.isLast) throw failure("Silent");
  // Stopping hands-free between two takes must not make a take of the room.
  if (!utterance.speech && (own.hasHeard || utterance.frames.length < 25)) return null;
  own.hasHeard = true;
  enter("opening");
  return utterance.wave(context.sampleRate);
}

function beep() {
  const tone = new OscillatorNode(context, { frequency: 880 });
  const gain = new GainNode(context, { gain: 0.08 });
  gain.gain.setTargetAtTime(0, context.currentTime + BEEP_SECONDS / 2, BEEP_SECONDS / 6);
  tone.connect(gain).connect(context.destination);
  tone.start();
  tone.stop(context.currentTime + BEEP_SECONDS);
  return sleep(BEEP_DECAY_SECONDS);
}

function showLevels(levels) {
  const meter = document.querySelector(".meter");
  if (!meter) return;
  const shares = levels.map((level) => Math.min(1, Math.max(0, 1 + (level + 5) / METER_RANGE_DB)));
  [...meter.children]
    .reverse()
    .forEach((line, age) => line.style.setProperty("--level", shares.at(-1 - age) ?? 0));
}

/** The button, the meter, and any problem. Nothing here is announced, since the microphone would hear it. */
export function microphoneView(label, start, describedBy) {
  const { phase, problem } = microphone;
  const isIdle = phase === "idle";
  const words = { idle: label, opening: "One moment…", listening: "Speak now", hearing: "Hearing you…" };
  const attributes = {
    type: "button",
    "aria-keyshortcuts": "Space",
    "aria-label": label,
    "aria-describedby": describedBy,
    "aria-pressed": String(!isIdle),
  };
  return h(
    "div.microphone",
    { "data-phase": phase },
    h(
      "div.meter",
      { "aria-hidden": "true" },
      Array.from({ length: METER_BARS }, () => h("span")),
    ),
    h(
      "button.speak",
      { ...attributes, onclick: isIdle ? start : finishListening },
      icon(isIdle ? "microphone" : "stop"),
    ),
    h("p.phase", { "aria-hidden": "true" }, words[phase]),
    h(
      "div",
      { role: "alert" },
      problem && h("div.callout.warn", h("strong", problem[0]), h("p", problem[1])),
    ),
  );
}
