"""Which files are audio, going by their names."""

from pathlib import Path

_STUDIO_SUFFIXES = ".aif .aifc .aiff .au .bwf .caf .flac .rf64 .sph .w64 .wav .wave"
_COMPRESSED_SUFFIXES = ".aac .amr .awb .m4a .m4b .mka .mp2 .mp3 .oga .ogg .opus .qta .spx .weba .wma"
_FILM_SUFFIXES = ".3g2 .3ga .3gp .3gpp .m4v .mkv .mov .mp4 .webm"
AUDIO_SUFFIXES = frozenset(f"{_STUDIO_SUFFIXES} {_COMPRESSED_SUFFIXES} {_FILM_SUFFIXES}".split())


def is_audio_name(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES
