"""A process for the report's calculator. `process.js` follows `forward.py` step by step."""

from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np

from soilcli.expression.javascript import literal
from soilcli.models.gpr.forward import noise_of
from soilcli.models.predictor import GROUP

if TYPE_CHECKING:
    from soilcli.models.gpr.predictor import Process


def prediction(process: "Process") -> str:
    return f"{_functions(process)}.predict"


def spread(process: "Process") -> str:
    return f"{_functions(process)}.spread"


def _functions(process: "Process") -> str:
    data = {
        "group": GROUP,
        "features": process.features,
        "precision": process.precision.tolist(),
        "gap_effects": process.gap_effects.tolist(),
        "target": process.target,
        "kernel": {name: np.asarray(v).tolist() for name, v in process.kernel._asdict().items()},
        "specimen": noise_of(process.kernel, np.ones(1)).item(),
        **{name: array.tolist() for name, array in process.centres._asdict().items()},
    }
    source = files(__package__).joinpath("process.js").read_text(encoding="ascii")
    return f"({source.strip()})({literal(data)})"
