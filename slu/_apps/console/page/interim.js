// The reading of the speech so far. It comes from a live stream to the service, and is only ever shown.

/** Returns {send(frame), close()}. `onMeaning` is called whenever the speaker pauses. */
export function followSpeech(rate, onMeaning) {
  const address = new URL(`listen?${new URLSearchParams({ rate, events: true, act: false })}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  const waiting = [];
  const flush = () => {
    while (socket.readyState === WebSocket.OPEN && waiting.length) socket.send(waiting.shift());
  };
  socket.onopen = flush;
  socket.onmessage = ({ data }) => {
    const { so_far } = JSON.parse(data);
    const clear = so_far?.understood ? so_far : so_far?.partial;
    if (!clear) return;
    const slots = Object.entries(clear.slots).map(([slot, value]) => [slot, JSON.stringify(value)]);
    onMeaning({ intent: clear.intent, slots });
  };
  return {
    send(frame) {
      waiting.push(Int16Array.from(frame, (sample) => 32767 * Math.max(-1, Math.min(1, sample))));
      flush();
    },
    close: () => socket.close(),
  };
}
