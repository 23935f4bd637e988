"""The settings of `gpr`. The rest is chosen from the training rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

from soilcli.models.settings import Count, Number, Settings, about

MAX_STEPS = 25
MAX_ROWS = 2000


@dataclass(kw_only=True, eq=False, repr=False)
class GPRSettings(Settings):
    """Gaussian process regression."""

    search_space: ClassVar[Mapping[str, Any]] = {
        "smoothness": {"low": 0.2, "high": 5.0, "log": True},
        "warp_inputs": [True, False],
        "target_power": ["auto", 0.5, 1.0],
    }

    target_power: Annotated[
        Annotated[Number, about("A number.", ge=0, le=1)] | Literal["auto"],
        about("The power of the target that is fitted; 0 is its logarithm."),
    ] = "auto"
    warp_inputs: Annotated[bool, about("Fit a power of each input that is never negative.")] = True
    smoothness: Annotated[
        Number, about("Multiplies the lengths that are expected beforehand.", ge=0.01, le=100)
    ] = 1.0
    outliers: Annotated[
        Literal["drop", "keep"], about("What to do with a row that all others contradict.")
    ] = "drop"
    max_steps: Annotated[Count, about("Evaluations of the likelihood, roughly.")] = MAX_STEPS
    max_rows: Annotated[
        Count, about("Above this many distinct rows the fit is approximate.", ge=10, le=10_000)
    ] = MAX_ROWS

    def seconds(self, n_rows: int, n_inputs: int) -> float:
        search = 2e-9 * self.max_steps * min(n_rows, 2400) * min(n_rows, 250) * (n_inputs + 50)
        return 0.03 + search + 1e-10 * n_rows * min(n_rows, self.max_rows) ** 2
