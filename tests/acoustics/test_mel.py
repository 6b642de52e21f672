import librosa
import numpy as np
import pytest

from slu._audio.mel import mel_filters


@pytest.mark.parametrize(
    ("bands", "fft_size", "lowest", "highest"),
    [(80, 400, 0, 8000), (128, 400, 0, 8000), (23, 512, 1200, 5000)],
)
def test_slaneys_filters_are_librosas(bands, fft_size, lowest, highest):
    expected = librosa.filters.mel(sr=16_000, n_fft=fft_size, n_mels=bands, fmin=lowest, fmax=highest)
    np.testing.assert_allclose(mel_filters(bands, fft_size, lowest, highest), expected, atol=1e-8)


def test_htks_filters_are_librosas_but_for_their_curved_sides():
    expected = librosa.filters.mel(sr=16_000, n_fft=512, n_mels=40, fmin=60, fmax=7600, htk=True)
    filters = mel_filters(40, 512, 60, 7600, "htk")
    np.testing.assert_allclose(
        *(each / each.max(1, keepdims=True) for each in (filters, expected)), atol=0.02
    )
    np.testing.assert_array_equal(filters > 1e-6, expected > 1e-9)
