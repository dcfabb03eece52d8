"""DFT and STFT against numpy's FFT, the windows, and MelWeightMatrix."""

import numpy as np
from sweep import case, element_types, f32, i64, in_one_session, opsets

# Powers of two, every radix, primes on both sides of the largest radix, and their multiples.
LENGTHS = [*range(1, 19), 25, 49, 60, 61, 64, 67, 127, 134, 243, 256, 400, 1001]


def _as_complex(x):
    x = x.astype(np.float64)
    return x[..., 0] + (1j * x[..., 1] if x.shape[-1] == 2 else 0)


def _as_pairs(z):
    return np.stack([z.real, z.imag], -1) if np.iscomplexobj(z) else z[..., None]


def _dft(opset, x, axis, length, inverse, onesided):
    function = [[np.fft.fft, np.fft.rfft], [np.fft.ifft, np.fft.irfft]][inverse][onesided]
    expected = _as_pairs(function(_as_complex(x), length, axis % x.ndim))
    inputs = [x, None if length is None else i64(length)] + [i64(axis)] * (opset >= 20)
    attrs = {"inverse": inverse, "onesided": onesided, "axis": axis if opset < 20 else None}
    fault = None
    if length and length > 100:
        fault = "It loses digits in long transforms."
    elif length and inverse and onesided and length // 2 + 1 != x.shape[axis]:
        fault = "It does not cut or pad a one-sided spectrum to the length."
    return case("DFT", opset, inputs, attrs, expected=expected, onnxruntime_fault=fault)


def dft_of_any_length(rng):
    for length in LENGTHS:
        for inverse, onesided in np.ndindex(2, 2):
            parts = 1 + inverse if onesided else rng.int(1, 2)
            samples = length // 2 + 1 if inverse and onesided else length
            x = rng.tensor([rng.int(1, 2), samples, parts])
            yield _dft(20, x, 1, length, inverse, onesided)


def dft_along_any_axis_cut_or_padded(rng):
    for opset in opsets("DFT"):
        for element_type in element_types("DFT", opset, "T1") * 8:
            inverse, onesided = rng.ints(2, 0, 1)
            parts = 1 + inverse if onesided else rng.int(1, 2)
            x = rng.tensor([*rng.shape(rng.int(2, 4), 2, 5), parts], element_type)
            axis = rng.int(0, x.ndim - 2) - rng.pick([0, x.ndim])
            yield _dft(opset, x, axis, rng.pick([None, rng.int(2, 9)]), inverse, onesided)


def dft_with_changing_shapes(rng):
    shapes = [[2, 8, 2], [1, 67, 1], [0, 5, 2], [3, 8, 1]]
    yield in_one_session(*[_dft(17, rng.tensor(shape), 1, None, 0, 0) for shape in shapes])


def stft(rng):
    for element_type in element_types("STFT", 17, "T1") + ["float32"] * 40:
        onesided, length, step = rng.int(0, 1), rng.pick(LENGTHS[:24]), rng.int(1, 20)
        parts = 1 if onesided else rng.int(1, 2)
        x = rng.tensor([rng.int(1, 3), length + rng.int(0, 40), parts], element_type)
        window = rng.tensor([length], element_type) if rng.chance() else None
        frames = np.lib.stride_tricks.sliding_window_view(_as_complex(x), length, 1)[:, ::step]
        spectrum = np.fft.fft(frames * (1 if window is None else window.astype(np.float64)))
        expected = _as_pairs(spectrum[..., : length // 2 + 1] if onesided else spectrum)
        given_length = i64(length) if window is None or rng.chance() else None
        inputs = [x, i64(step), window, given_length]
        yield case("STFT", 17, inputs, {"onesided": onesided}, expected=expected)


def windows(rng):
    hamming = lambda size: 25 / 46 - 21 / 46 * (1 - 2 * np.hanning(size))  # noqa: E731
    oracles = {"HannWindow": np.hanning, "HammingWindow": hamming, "BlackmanWindow": np.blackman}
    for operator, oracle in oracles.items():
        for size in (0, 2, 3, 16, 401):
            for periodic in (0, 1):
                x = np.array(size, rng.pick([np.int32, np.int64]))
                attrs = {"periodic": periodic, "output_datatype": rng.pick([None, 1, 11])}
                yield case(operator, 17, [x], attrs, expected=oracle(size + periodic)[:size])


def mel_weight_matrix(rng):
    for _ in range(20):
        rate = rng.pick([8000, 16000, 22050])
        sizes = [i64(rng.int(1, 40)), i64(rng.pick([16, 63, 128, 400])), i64(rate)]
        edges = [f32(rng.pick([0, rng.float(0, 300)])), f32(rng.pick([rate / 2, 3000]))]
        yield case("MelWeightMatrix", 17, sizes + edges)
