"""The verdict on a target: how far its best model can be trusted, why, and what to do next."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from soilcli.phrases import counted, group_noun, listed

Grade = Literal["fit to design with", "rough guide only", "not usable"]

DESIGN_R2 = 0.8
DESIGN_RELATIVE_ERROR = 0.3
DESIGN_MIXES = 12
DESIGN_GROUPS = 5
_MIXES_PER_INPUT = 8


@dataclass(frozen=True)
class VerdictFacts:
    """What is known of the recommended model. Errors are on rows that it has not seen."""

    r2: float
    """Without the suspect rows, and in logarithms for a target that spans decades."""
    relative_error: float
    """The RMSE over the mean; NaN for a target that can be negative."""
    beats_the_mean: bool
    n_inputs: int
    n_mixes: int
    tested_mixes: int
    tested_on_replicates: bool
    """Whether most test rows repeat a mix of the training rows, as a random split allows."""
    group: str | None
    """The column that the test rows were withheld by, if there is one."""
    tested_groups: int
    known_group_r2: float
    """The R² on a new mix of a group that the model has seen; NaN if that was not tested."""
    suspect_rows: list[int]
    has_interval: bool
    has_poles: bool
    computed_target: bool
    """Whether the audit found that the target is calculated from the inputs, or copies one."""
    stand_in: bool


@dataclass(frozen=True)
class TargetVerdict:
    grade: Grade
    reason: str
    next_step: str

    @property
    def sentence(self) -> str:
        return f"{self.grade.capitalize()}: {self.reason} {self.next_step}"


def better_than_chance(measured: np.ndarray, predicted: np.ndarray, n_mixes: int) -> bool:
    """Return whether cross-validated predictions beat the mean by more than luck gives.

    On pure noise the cross-validated R² of n mixes scatters about zero by a few times 1/n.
    """
    return explained(measured, predicted) > min(0.25, 4 / n_mixes)


def explained(measured: np.ndarray, predicted: np.ndarray) -> float:
    """Return R², or minus infinity if a prediction is undefined."""
    with np.errstate(all="ignore"):
        r2 = float(1 - np.mean((measured - predicted) ** 2) / np.var(measured))
    return r2 if np.isfinite(predicted).all() else -math.inf


def judge(facts: VerdictFacts) -> TargetVerdict:
    unseen = f"a new {group_noun(facts.group)}" if facts.group else "a new mix"
    if facts.tested_on_replicates:
        unseen = "a replicate of a tested mix"
    if not facts.beats_the_mean:
        reason = f"no model predicts {unseen} clearly better than the mean of the measurements."
        return TargetVerdict("not usable", reason, _way_to_less_error(facts))
    share = f"{math.floor(100 * min(facts.r2, 0.999))} %" if facts.r2 > 0 else "little"
    accuracy = f"on {unseen} the model explains {share} of the variation"
    if math.isfinite(facts.relative_error):
        percent = max(1, math.ceil(100 * facts.relative_error))
        accuracy += f", and its RMSE is within {percent} % of the typical value"
    if facts.suspect_rows:
        accuracy += f" (not counting {_rows(facts)})"
    if obstacle := _obstacle(facts):
        return TargetVerdict("rough guide only", f"{accuracy}, but {obstacle[0]}.", obstacle[1])
    if not facts.r2 >= DESIGN_R2 or facts.relative_error > DESIGN_RELATIVE_ERROR:
        return TargetVerdict("rough guide only", f"{accuracy}.", _way_to_less_error(facts))
    advice = (
        "Design on the bounds of its interval, stay among the tested mixes, and confirm by test."
    )
    if facts.suspect_rows:
        advice = _way_to_less_error(facts)
    return TargetVerdict("fit to design with", f"{accuracy}.", advice)


def _obstacle(facts: VerdictFacts) -> tuple[str, str] | None:
    """Return what keeps even an accurate model from design, and the way past it."""
    if facts.stand_in:
        return "the data are generated, not measured", "Do not design with it: use measured data."
    if facts.computed_target:
        cause = "the target can be calculated from its inputs, so little is being predicted"
        return cause, "Leave out the input that the audit names, and run again."
    if facts.has_poles:
        cause = "it may be infinite or undefined inside the tested range"
        return cause, "Add a model without poles, such as gpr, and run again."
    if facts.tested_on_replicates:
        cause = "its error on a new mix can be much larger"
        return cause, "Remove `split` from the config, so that whole mixes are withheld."
    if facts.group and facts.tested_groups < DESIGN_GROUPS:
        cause = f"it was tested on only {counted(facts.tested_groups, 'group')}"
        return cause, _more_groups(facts)
    if facts.tested_mixes < DESIGN_MIXES:
        cause = f"it was tested on only {facts.tested_mixes} different mixes"
        if facts.tested_mixes < facts.n_mixes:
            return cause, "Remove the config's way of splitting, so that every row is tested."
        return cause, "Test more mixes."
    if not facts.has_interval:
        return "it has no prediction interval", "Run again without `validation: none`."
    return None


def _way_to_less_error(facts: VerdictFacts) -> str:
    if facts.suspect_rows:
        return (
            f"Check {_rows(facts)} against the laboratory's records: "
            "every model has a very large error there."
        )
    if facts.group and facts.known_group_r2 > max(facts.r2, 0) + 0.1:
        return _more_groups(facts)
    if facts.n_mixes < _MIXES_PER_INPUT * facts.n_inputs:
        inputs = counted(facts.n_inputs, "input")
        return f"Test more mixes: {facts.n_mixes} are few for {inputs}."
    return "Look for a missing input: something that differs between specimens is not in the table."


def _more_groups(facts: VerdictFacts) -> str:
    return (
        f"Add rows from more soils or sources ({facts.group}), or give a few tests of your "
        "own soil with --known."
    )


def _rows(facts: VerdictFacts) -> str:
    return f"row{'s' * (len(facts.suspect_rows) > 1)} {listed(facts.suspect_rows, 5)}"
