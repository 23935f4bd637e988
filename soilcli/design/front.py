"""The best compromises between two costs."""

import numpy as np


def compromises(costs: np.ndarray, most: int) -> np.ndarray:
    """Return rows of (n, 2) costs that no other beats in both, by rising first cost.

    Of more than `most`, the two ends are kept, and others at even distances along the front.
    """
    order = np.lexsort(costs.round(10).T[::-1])
    second = costs[order, 1].round(10)
    front = order[second < np.minimum.accumulate(np.append(np.inf, second))[:-1]]
    if len(front) <= most:
        return front
    scaled = costs[front] / np.ptp(costs[front], axis=0)
    along = scaled[:, 0] - scaled[:, 1]
    wanted = np.linspace(along[0], along[-1], most)
    return front[np.unique(np.abs(along - wanted[:, None]).argmin(axis=1))]
