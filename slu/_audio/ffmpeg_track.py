"""What phones and browsers record, and MP3, through PyAV's FFmpeg."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby

import av
import numpy as np

from slu._audio.patched_file import PatchedFile
from slu._audio.track import BLOCK_SECONDS, UnknownFormat, Unreadable
from slu._types import Floats, Seconds

_CONFINEMENT = {
    # Playlists and concat lists name other files and URLs. None is a format here, and nothing may be opened.
    "format_whitelist": "aac,aiff,amr,asf,au,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav",
    "protocol_whitelist": "none",
}
_RUN_UP: Seconds = 2.0
"""Decoded before a start and dropped: an MP3 frame at a low bit rate borrows from many before it."""
_JITTER: Seconds = 0.1
"""A frame that is stamped later than this follows a gap, as when a browser's microphone stalled."""
_LONGEST_GAP: Seconds = 600.0


class FfmpegTrack:
    """Times are those of the file's own stamps, as a player shows them."""

    def __init__(self, source: PatchedFile) -> None:
        self._source = source
        try:
            with source.lent_to_c():
                self._container = av.open(
                    source, "r", container_options=_CONFINEMENT, metadata_errors="replace"
                )
        except av.FFmpegError as error:
            raise UnknownFormat(error.strerror) from error
        # An iPhone's spatial recording has a track that only Apple decodes, beside a plain one.
        streams = [stream for stream in self._container.streams.audio if stream.codec_context is not None]
        self._decoded = self._decode(streams[0]) if streams else iter(())
        with source.lent_to_c():
            opening = next(self._decoded, None)
        if opening is None:
            self.close()
            raise Unreadable("holds no sound that can be decoded")
        self._stream, self._opening = streams[0], opening
        # AMR marks silence with frames that FFmpeg passes over, and a file may begin with those.
        stated_origin = float((self._stream.start_time or 0) * (self._stream.time_base or 0))
        heard_origin = opening.time or 0.0
        self._origin: Seconds = stated_origin if heard_origin > stated_origin + _JITTER else heard_origin
        self.rate: int = opening.sample_rate
        self.stated_seconds: float = (self._container.duration or 0) / av.time_base

    def frames(self, first: int) -> Iterator[Floats]:
        blocks = self._blocks(first)
        while True:
            try:
                with self._source.lent_to_c():
                    block = next(blocks, None)
            except (av.FFmpegError, ValueError) as error:
                raise Unreadable(f"damaged ({getattr(error, 'strerror', error)})") from error
            if block is None:
                return
            yield block

    def close(self) -> None:
        self._container.close()

    def _decode(self, stream: av.AudioStream) -> Iterator[av.AudioFrame]:
        """A packet that is no sound, such as a tag between joined files, is passed over as players do."""
        with suppress(av.FFmpegError):  # a file that was cut off
            for packet in self._container.demux(stream):
                with suppress(av.FFmpegError):
                    yield from stream.decode(packet)

    def _blocks(self, first: int) -> Iterator[Floats]:
        decoded: Iterator[av.AudioFrame] = chain([self._opening], self._decoded)
        position = 0
        if (ahead := first / self.rate - _RUN_UP) > 0:
            with suppress(av.FFmpegError):  # then it is decoded from where it stands
                self._container.seek(round((self._origin + ahead) * av.time_base))
                decoded = self._decode(self._stream)
                if (landing := next(decoded, None)) is None:
                    return
                position = round(self._time_of(landing) * self.rate)
                decoded = chain([landing], decoded)
        for block in self._joined(decoded, position / self.rate):
            yield block[max(0, first - position) :]
            position += len(block)

    def _time_of(self, frame: av.AudioFrame) -> Seconds:
        return 0.0 if frame.time is None else frame.time - self._origin

    def _joined(self, decoded: Iterator[av.AudioFrame], clock: Seconds) -> Iterator[Floats]:
        """Blocks at the opening's rate, with silence in the gaps. Joined files may change rate or layout."""
        silence = 0.0

        def stretch(frame: av.AudioFrame) -> tuple[Seconds, str, str, int]:
            nonlocal clock, silence
            if (gap := self._time_of(frame) - clock) > _LONGEST_GAP:
                raise Unreadable(f"damaged (its clock jumps by {gap:.0f} s)")
            if gap > _JITTER:
                clock, silence = clock + gap, silence + gap
            clock += frame.samples / frame.sample_rate
            frame.pts = None
            return silence, frame.format.name, frame.layout.name, frame.sample_rate

        size, filled = BLOCK_SECONDS * self.rate, 0
        for (silence_so_far, *_), frames in groupby(decoded, stretch):
            while (count := min(size, round(silence_so_far * self.rate) - filled)) > 0:
                filled += count
                yield np.zeros((count, 1), np.float32)
            converter = av.AudioResampler("flt", rate=self.rate, frame_size=size)
            for frame in chain(frames, [None]):
                for block in converter.resample(frame):
                    yield np.asarray(block.to_ndarray().reshape(block.samples, -1), np.float32)
