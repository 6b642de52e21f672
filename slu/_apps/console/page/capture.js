// Runs on the audio thread, and hands the microphone's samples to the page in frames of 20 ms.

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    frame = new Float32Array(Math.round(sampleRate / 50));
    filled = 0;

    process([[samples]]) {
      for (const sample of samples ?? []) {
        this.frame[this.filled++] = sample;
        if (this.filled === this.frame.length) {
          this.port.postMessage(this.frame);
          this.filled = 0;
        }
      }
      return true;
    }
  },
);
