"""Memory laid out for vector instructions."""

import numpy as np


def aligned(height: int, width: int, dtype: type) -> np.ndarray:
    """Return a matrix of zeros that starts on a cache line, so that no vector straddles two."""
    n_bytes = height * width * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + n_bytes].view(dtype).reshape(height, width)
