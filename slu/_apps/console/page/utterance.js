// Knowing when somebody has finished speaking. The server makes the exact cut, as it does in live use.

const FRAME_RATE = 50;
const DEAD_DB = -90; // No room is this quiet: the input is muted, or has not started.
const DEAD_FRAMES = 6 * FRAME_RATE; // Some headsets give nothing at all until somebody speaks.
const FAINTEST_DB = -60;
const ABOVE_NOISE_DB = 10;
const BELOW_PEAK_DB = 32;
const SHORTEST_FRAMES = 5; // Longer than the click of a key.
const KEPT_BEFORE = 1 * FRAME_RATE;
const LONGEST = 20 * FRAME_RATE;
const PATIENCE = 20 * FRAME_RATE;

export function decibels(frame) {
  const mean = frame.reduce((sum, sample) => sum + sample, 0) / frame.length;
  return 10 * Math.log10(frame.reduce((sum, sample) => sum + (sample - mean) ** 2, 1e-12) / frame.length);
}

export class Utterance {
  frames = [];
  levels = [];
  /** The first and last frames of speech so far, or null. */
  speech = null;

  constructor(pauseSeconds) {
    this.pause = pauseSeconds * FRAME_RATE;
  }

  add(frame) {
    this.frames.push(frame);
    this.levels.push(decibels(frame));
    // The noise is judged anew each time, so speech that came before any quiet is found too.
    const live = this.levels.filter((level) => level > DEAD_DB).sort((a, b) => a - b);
    const noise = live[Math.floor(live.length / 10)] ?? 0;
    const threshold = Math.max(FAINTEST_DB, noise + ABOVE_NOISE_DB, (live.at(-1) ?? 0) - BELOW_PEAK_DB);
    let run = 0;
    this.speech = null;
    this.levels.forEach((level, place) => {
      run = level > threshold ? run + 1 : 0;
      if (run >= SHORTEST_FRAMES) this.speech = { first: this.speech?.first ?? place - run + 1, last: place };
    });
  }

  get isOver() {
    const now = this.frames.length;
    if (!this.speech) return now >= PATIENCE || this.isDead;
    return now - this.speech.last > this.pause || now - this.speech.first >= LONGEST;
  }

  get isDead() {
    return this.frames.length >= DEAD_FRAMES && this.levels.every((level) => level <= DEAD_DB);
  }

  /** A WAV file, without the long wait that may have come first. */
  wave(rate) {
    const frames = this.frames.slice(Math.max(0, (this.speech?.first ?? 0) - KEPT_BEFORE));
    const size = 2 * frames.reduce((count, frame) => count + frame.length, 0);
    const file = new DataView(new ArrayBuffer(44 + size));
    let place = 0;
    const text = (letters) => [...letters].forEach((letter) => file.setUint8(place++, letter.charCodeAt(0)));
    const long = (number) => file.setUint32((place += 4) - 4, number, true);
    const short = (number) => file.setInt16((place += 2) - 2, number, true);
    text("RIFF");
    long(36 + size);
    text("WAVEfmt ");
    long(16);
    [1, 1].forEach(short); // PCM, in one channel.
    [rate, 2 * rate].forEach(long);
    [2, 16].forEach(short);
    text("data");
    long(size);
    for (const frame of frames) frame.forEach((x) => short(Math.round(32767 * Math.max(-1, Math.min(1, x)))));
    return new Blob([file], { type: "audio/wav" });
  }
}
