"""Power spectra of a lightcone in chunks of 300 Mpc, for comparing two codes that share an initial field."""

import numpy as np

K_EDGES = np.array([0.1, 0.2, 0.3, 0.45, 0.65, 1.0])  # [1/Mpc]
FLOOR = 0.1  # [mK^2]; an almost ionised chunk has too little power for a relative error to mean much


def chunks(slices: int, cell: float) -> list[slice]:
    depth = round(300 / cell)
    return [slice(start, start + depth) for start in range(0, slices - depth + 1, depth)]


def chunk_power(cone: np.ndarray, cell: float) -> np.ndarray:
    """Delta^2 [mK^2] by chunk and k bin, without each slice's mean."""
    spectra = []
    for chunk in chunks(cone.shape[2], cell):
        part = cone[:, :, chunk].astype("f8")
        modes = np.fft.fftn(part - part.mean(axis=(0, 1)))
        kx, ky, kz = (2 * np.pi * np.fft.fftfreq(n, cell) for n in part.shape)
        k = np.sqrt(kx[:, None, None] ** 2 + ky[:, None] ** 2 + kz**2).ravel()
        power = k**3 * np.abs(modes.ravel()) ** 2 * cell**3 / (2 * np.pi**2 * part.size)
        which = np.digitize(k, K_EDGES)
        spectra.append([power[which == i].mean() for i in range(1, len(K_EDGES))])
    return np.array(spectra)


def power_errors(power: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """Relative, in the chunks that have a signal."""
    return np.abs((power - expected) / (expected + FLOOR))[expected.max(axis=1) > FLOOR]
