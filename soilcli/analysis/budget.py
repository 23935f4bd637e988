"""Bounding the work of an explanation, for a model that is slow or has many inputs."""

from soilcli.models.predictor import Predictor


def affordable(
    predictor: Predictor, predictions_each: int, seconds: float, fewest: int, most: int
) -> int:
    """Return how many rows can each be predicted so often in about these seconds.

    The time is estimated and never measured, so a seed repeats its result on any machine.
    """
    count = seconds / (max(1, predictions_each) * predictor.seconds_per_row)
    return int(min(max(count, fewest), most))
