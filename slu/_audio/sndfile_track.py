"""WAV, FLAC, Ogg and their kin through libsndfile, which loads in a tenth of FFmpeg's time."""

from collections.abc import Iterator

import numpy as np
import soundfile

from slu._audio.patched_file import PatchedFile
from slu._audio.track import BLOCK_SECONDS, UnknownFormat, Unreadable
from slu._types import Floats


class _Stream(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        # Otherwise soundfile seeks after every read, which fails at the end of a FLAC stream.
        return False


class SndfileTrack:
    def __init__(self, source: PatchedFile) -> None:
        self._source = source
        try:
            with source.lent_to_c():
                self._stream = _Stream(source, "r")
        except soundfile.LibsndfileError as error:
            raise UnknownFormat(error.error_string) from error
        self.rate: int = self._stream.samplerate
        self.stated_seconds: float = self._stream.frames / self.rate

    def frames(self, first: int) -> Iterator[Floats]:
        if first >= self._stream.frames:
            return
        position = 0
        if first and soundfile.SoundFile.seekable(self._stream):  # GSM and G.721 are not
            try:
                with self._source.lent_to_c():
                    position = self._stream.seek(first)
            except soundfile.LibsndfileError:
                return  # past the end of a stream whose length is unknown
        for block in self._blocks():
            yield block[max(0, first - position) :]
            position += len(block)

    def close(self) -> None:
        self._stream.close()

    def _blocks(self) -> Iterator[Floats]:
        while True:
            block = np.full((BLOCK_SECONDS * self.rate, self._stream.channels), np.nan, np.float32)
            try:
                with self._source.lent_to_c():
                    block = self._stream.read(out=block)
            except soundfile.LibsndfileError as error:
                # What came before the fault is sound, and may be all that was asked for.
                yield block[~np.isnan(block[:, 0])]
                if self._source.is_used_up():
                    return  # cut off in the middle of a frame
                raise Unreadable(f"damaged ({error.error_string.rstrip('.')})") from error
            if not len(block):
                return
            yield block
