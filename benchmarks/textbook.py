"""Whether `symbolic` recovers known formulas from noise-free rows, with its default settings.

`tan`, which is not a default function, is added for the one formula that has an angle.
A formula is recovered if the equation matches it to one part in a million of its spread on
fresh rows from a wider box, and is at most twice its size. Run `python -m benchmarks.textbook`.
"""

import argparse
import time

import numpy as np
import pandas as pd

from benchmarks.markdown import print_header, print_row
from soilcli.expression.evaluate import evaluate
from soilcli.expression.parse import parse
from soilcli.expression.text import size
from soilcli.models.registry import MODEL_TYPES

N_ROWS = 100

# Name: the formula, and the range of each input. Angles are in degrees.
TEXTBOOK = {
    "porosity": ("e/(1 + e)", {"e": (0.3, 1.8)}),
    "dry unit weight": ("gamma/(1 + w/100)", {"gamma": (15, 22), "w": (5, 45)}),
    "saturation": ("w*Gs/e", {"w": (5, 20), "Gs": (2.55, 2.8), "e": (0.6, 1.2)}),
    "saturated unit weight": ("9.81*(Gs + e)/(1 + e)", {"Gs": (2.55, 2.8), "e": (0.3, 1.5)}),
    "zero air voids": ("9.81*Gs/(1 + w*Gs/100)", {"Gs": (2.55, 2.8), "w": (5, 40)}),
    "critical gradient": ("(Gs - 1)/(1 + e)", {"Gs": (2.55, 2.8), "e": (0.3, 1.2)}),
    "liquidity index": ("(w - PL)/(LL - PL)", {"w": (15, 60), "PL": (12, 28), "LL": (40, 90)}),
    "relative density": (
        "100*(emax - e)/(emax - emin)",
        {"e": (0.5, 0.8), "emax": (0.8, 1.1), "emin": (0.3, 0.5)},
    ),
    "coefficient of curvature": (
        "D30^2/(D10*D60)",
        {"D10": (0.08, 0.25), "D30": (0.25, 0.6), "D60": (0.6, 2.5)},
    ),
    "compression index": ("0.009*(LL - 10)", {"LL": (25, 110), "PL": (12, 25)}),
    "effective stress": ("gamma*z - 9.81*hw", {"gamma": (16, 22), "z": (5, 20), "hw": (0, 5)}),
    "Darcy flow": ("k*h*A/L", {"k": (1e-5, 1e-4), "h": (0.2, 2), "A": (20, 80), "L": (10, 30)}),
    "Kozeny-Carman": ("0.35*d^2*e^3/(1 + e)", {"d": (0.1, 0.6), "e": (0.4, 1.1)}),
    "falling head": (
        "0.02*L/t*log(h1/h2)",
        {"L": (10, 30), "t": (60, 600), "h1": (80, 150), "h2": (20, 60)},
    ),
    "time factor": ("cv*t/H^2", {"cv": (0.5, 5), "t": (0.2, 3), "H": (2, 6)}),
    "degree of consolidation": ("1 - 8/pi^2*exp(-pi^2/4*Tv)", {"Tv": (0.2, 1.5)}),
    "primary settlement": (
        "Cc*H/(1 + e0)*log10(s1/s0)",
        {"Cc": (0.15, 0.6), "H": (2, 8), "e0": (0.6, 1.5), "s0": (50, 120), "s1": (130, 400)},
    ),
    "SHANSEP strength": ("0.22*s*OCR^0.8", {"s": (40, 400), "OCR": (1, 8)}),
    "Hardin shear modulus": (
        "3230*(2.973 - e)^2/(1 + e)*sqrt(p)",
        {"e": (0.5, 1.4), "p": (25, 400)},
    ),
    "Mohr-Coulomb strength": (
        "c + s*tan(pi/180*phi)",
        {"c": (0, 50), "s": (25, 400), "phi": (15, 42)},
    ),
}

_MIX = {"fibre": (0.5, 0.5), "activator": (0.03, 0.03), "days": (14, 90)}
BORASSUS = {
    "absorption": (
        "100*(wet_mass - dry_mass)/dry_mass",
        _MIX | {"dry_mass": (440, 540), "wet_mass": (490, 670)},
    ),
    "strength": ("load/area", _MIX | {"area": (800, 1000), "load": (1200, 19500)}),
    "modulus": (
        "2.13767025*mass^2",
        _MIX | {"mass": (420, 535), "flexural": (2, 3.2), "torsional": (2.6, 4.5)},
    ),
}


def draw(ranges, rng, widen=0.0) -> pd.DataFrame:
    """Return uniform rows, with each range's high end raised by a share of its width."""
    return pd.DataFrame(
        {n: rng.uniform(a, b + widen * (b - a), N_ROWS) for n, (a, b) in ranges.items()}
    )


def attempt(text: str, ranges, seed: int):
    """Return whether the formula is recovered, and the equation that was found."""
    formula, rng = parse(text), np.random.default_rng(seed)
    rows, fresh = draw(ranges, rng), draw(ranges, rng, widen=0.25)
    model = MODEL_TYPES["symbolic"].estimator_class(random_state=seed)
    if "tan(" in text:
        model.set_params(functions=(*model.functions, "tan"))
    model.fit(rows, evaluate(formula, rows))
    truth = evaluate(formula, fresh)
    error = np.sqrt(np.mean((model.predict(fresh) - truth) ** 2)) / truth.std()
    return bool(error < 1e-6 and model.size_ <= 2 * size(formula)), model.equation_


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    seed = parser.parse_args().seed
    for title, formulas in (("textbook formula", TEXTBOOK), ("Borassus identity", BORASSUS)):
        print_header(title, "truth", "recovered", "found", "seconds")
        n_recovered = 0
        for name, (text, ranges) in formulas.items():
            start = time.process_time()
            recovered, equation = attempt(text, ranges, seed)
            seconds = time.process_time() - start
            n_recovered += recovered
            verdict = "yes" if recovered else "no"
            print_row(name, f"`{text}`", verdict, f"`{equation}`", f"{seconds:.2f}")
        print(f"\nRecovered: {n_recovered} of {len(formulas)}.\n")


if __name__ == "__main__":
    main()
