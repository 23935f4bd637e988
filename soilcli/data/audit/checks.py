"""The audit: what a reader should know of a table before trusting a model fitted to it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from soilcli.analysis import statistics
from soilcli.data.audit.forms import plain_forms
from soilcli.data.audit.identity import Identity, find_identity
from soilcli.data.audit.rounding import Columns, input_half_steps
from soilcli.data.audit.shortlist import Screening
from soilcli.expression.text import name_text, to_text
from soilcli.models.folds import mix_numbers
from soilcli.phrases import listed
from soilcli.results.finding import Finding, gravest_first

MIN_ROWS_PER_INPUT = 5
HIGH_VIF = 10
_NEAR_COPY_R = 0.998
_MIN_ROWS_FOR_R = 8
_MAX_RELATIONS = 40  # The most inputs for which a formula in the other inputs is sought.

_listed = partial(listed, most=8)

_Found = tuple[str, Iterable[str], str]  # The check, its columns and its message.


@dataclass(frozen=True)
class _AuditedTable:
    inputs: pd.DataFrame
    target: pd.Series
    name: str
    mixes: np.ndarray
    """A number per row, shared by the rows whose inputs are equal."""
    copies: dict[str, str]
    """Each input that repeats an earlier one, and that one."""
    numeric: pd.DataFrame
    """The numeric inputs that are neither constant nor copies."""
    columns: Columns
    half: Columns
    measured: pd.DataFrame
    """The inputs with their gaps."""


def audit(
    inputs: pd.DataFrame, target: pd.Series, check_done: Callable[[], None] = lambda: None
) -> list[Finding]:
    """Return the findings, gravest first. The index holds the row numbers that messages cite.

    A gap in a numeric input is NaN. Checks that need whole rows take the column's median for it.
    """
    measured, inputs = inputs, inputs.fillna(inputs.median(numeric_only=True))
    copies = _copies(inputs)
    numeric = statistics.varying(inputs.drop(columns=list(copies)))
    columns = {name: numeric[name].to_numpy() for name in numeric.columns}
    half = {name: input_half_steps(values) for name, values in columns.items()}
    mixes = mix_numbers(inputs)
    table = _AuditedTable(
        inputs, target, str(target.name), mixes, copies, numeric, columns, half, measured
    )
    findings = []
    for run in CHECKS:
        findings += [
            Finding(check, table.name, tuple(names), text) for check, names, text in run(table)
        ]
        check_done()
    return gravest_first(findings)


def _target_from_inputs(table: _AuditedTable) -> Iterator[_Found]:
    y = table.target.to_numpy(dtype=float)
    if y.min() == y.max():
        return
    identity = find_identity(table.name, {**table.columns, table.name: y}, table.half)
    used = identity.formula.columns if identity else []
    if identity:
        yield (
            "identity",
            used,
            f"{_statement(table.name, identity, table)}. The target is calculated from its "
            "inputs. A high R² only shows that a model found this formula, and says nothing about "
            "a new mix. Leave out any input that is known only after the test.",
        )
    for name, x in table.columns.items() if len(y) >= _MIN_ROWS_FOR_R else ():
        r = np.corrcoef(x, y)[0, 1]
        same_values = r > 0.95 and np.sqrt(np.mean((x - y) ** 2)) < 0.35 * y.std()
        if (abs(r) >= _NEAR_COPY_R or same_values) and (name not in used or len(used) == 1):
            yield (
                "near_copy",
                [name],
                f"{name} nearly copies {table.name} (r = {r:.4f}). If it is the same test result, "
                "or was calculated from it, every score is too good: leave it out of the inputs.",
            )


def _few_rows(table: _AuditedTable) -> Iterator[_Found]:
    text = table.inputs.select_dtypes(exclude="number")
    count = len(table.numeric.columns) + int((text.nunique() - 1).sum())
    distinct = table.mixes.max() + 1
    if count and distinct <= MIN_ROWS_PER_INPUT * count:
        levels = " (a text input counts once per extra level)" if len(text.columns) else ""
        yield (
            "few_rows",
            [],
            f"There are {distinct} distinct rows for {count} varying input{'s' * (count > 1)}"
            f"{levels}, or {distinct / count:.1f} each, where more than {MIN_ROWS_PER_INPUT} are "
            "wanted. A model can fit so few by chance, and its scores will change with the split.",
        )


def _replicates(table: _AuditedTable) -> Iterator[_Found]:
    n, counts = len(table.mixes), np.bincount(table.mixes)
    if len(counts) == n:
        return
    y = table.target.to_numpy(dtype=float)
    means = np.bincount(table.mixes, y) / counts
    scatter = np.sqrt(np.sum((y - means[table.mixes]) ** 2) / (n - len(counts)))
    agreement = f"Replicates scatter by {scatter:.3g} (SD)."
    if scatter <= 1e-9 * np.abs(y).max():
        agreement = "Their results are equal too: check that they were not entered twice."
    elif n - len(counts) >= max(_MIN_ROWS_FOR_R, n / 10):  # A few pairs say little of the rest.
        agreement += " No model can have a much lower RMSE."
    yield (
        "replicates",
        [],
        f"{counts[counts > 1].sum():,} of the {n:,} rows have the same inputs as another row, "
        f"leaving {len(counts):,} distinct. A random split would underestimate the error on a "
        f"new mix. The default keeps such replicates together. {agreement}",
    )


def _copies(inputs: pd.DataFrame) -> dict[str, str]:
    r = statistics.correlation_matrix(inputs)
    first = {name: (r[name].abs() > 1 - 1e-10).idxmax() for name in r.columns}
    patterns: dict[bytes, str] = {}
    for name in inputs.select_dtypes(exclude="number").columns:
        codes = pd.factorize(inputs[name])[0]
        if codes.any():
            first[name] = patterns.setdefault(codes.tobytes(), name)
    return {name: original for name, original in first.items() if name != original}


def _duplicates(table: _AuditedTable) -> Iterator[_Found]:
    for original in dict.fromkeys(table.copies.values()):
        names = [original, *(name for name, of in table.copies.items() if of == original)]
        yield (
            "duplicate",
            names,
            f"{_listed(names)} hold the same information, perhaps in other units. A model shares "
            "its credit between them at random: keep one.",
        )


def _exact_relations(table: _AuditedTable) -> Iterator[_Found]:
    """Explain each input by those before it, as a derived column usually follows its sources."""
    logs = np.log(table.numeric.loc[:, table.numeric.min() > 0].iloc[:2000])
    vif = pd.concat(map(statistics.variance_inflation, (table.numeric, logs)))
    suspects = [name for name in table.columns if vif[[name]].max() > HIGH_VIF]
    sources: dict[str, np.ndarray] = {}
    searched = _best_explained(table.numeric[suspects])
    for name in suspects:
        values = {name: table.columns[name]}
        identity = None
        if name in searched:
            identity = find_identity(name, sources | values, table.half, [plain_forms])
        if identity is None:
            sources |= values
            continue
        yield (
            "collinear",
            [name, *identity.formula.columns],
            f"{_statement(name, identity, table)}. One of these inputs adds nothing, and neither "
            "a coefficient nor an importance can be read for any of them alone.",
        )


def _best_explained(inputs: pd.DataFrame) -> list[str]:
    """Return the `_MAX_RELATIONS` inputs that a few of the earlier inputs explain best."""
    if len(inputs.columns) <= _MAX_RELATIONS:
        return list(inputs.columns)
    screening = Screening(inputs.to_numpy())
    left = {name: screening.explain(i, range(i), 6)[1] for i, name in enumerate(inputs.columns)}
    return sorted(left, key=left.__getitem__)[:_MAX_RELATIONS]


def _collinear(table: _AuditedTable) -> Iterator[_Found]:
    relations = list(_exact_relations(table))
    yield from relations
    explained = [name for _, names, _ in relations for name in names]
    if len(table.numeric) < _MIN_ROWS_FOR_R:
        return
    r = statistics.correlation_matrix(table.numeric).abs()
    vif = statistics.variance_inflation(table.numeric)
    close = r.where(~np.eye(len(r), dtype=bool)).max()
    paired = close.index[close >= statistics.COLLINEAR_R]
    for cluster in statistics.collinear_clusters(table.numeric[paired]):
        least, most = close[cluster].min(), close[cluster].max()
        span = " to ".join(dict.fromkeys([f"{least:.3f}", f"{most:.3f}"]))
        yield (
            "collinear",
            cluster,
            f"{_listed(cluster)} move together (|r| of {span} with the closest other; VIF "
            f"{_vif_text(vif[cluster].max())}). The table cannot tell their effects apart, so a "
            "ranking of single inputs means little: read the importance by cluster.",
        )
    inflated = vif[vif > HIGH_VIF].drop([*paired, *explained], errors="ignore")
    if len(inflated) and len(table.numeric) >= len(vif) + 10:
        yield (
            "collinear",
            inflated.index,
            f"The other inputs largely determine {_listed(inflated.index)} (VIF "
            f"{_vif_text(inflated.max())}), so a coefficient or an importance for one of them is "
            "unsteady. Predictions for mixes like the tested ones do not suffer.",
        )


def _constant(table: _AuditedTable) -> Iterator[_Found]:
    if table.target.nunique() == 1:
        message = f"{table.name} is the same in every row, so there is nothing to predict."
        yield "constant", [table.name], message
    same = (table.inputs == table.inputs.iloc[0]).all()
    if names := list(same.index[same]):
        verb, effect = ("is", "its effect") if len(names) == 1 else ("are", "their effects")
        yield (
            "constant",
            names,
            f"{_listed(names)} {verb} the same in every row, so no model can learn {effect}, and "
            "the results do not apply to other values.",
        )


def _outliers(table: _AuditedTable) -> Iterator[_Found]:
    """Report the target beyond its inner fences, and inputs only beyond their outer ones."""
    frame = table.measured[table.numeric.columns]
    frame[table.name] = table.target.to_numpy()
    fences = statistics.describe(frame).set_index("column").query("q1 < q3")
    frame = frame[fences.index]
    far = (frame < fences["outer_low"]) | (frame > fences["outer_high"])
    beyond = (frame < fences["inner_low"]) | (frame > fences["inner_high"])
    if table.name in frame and beyond[table.name].any():
        extreme = f", {far[table.name].sum()} of them beyond 3 IQR" * bool(far[table.name].any())
        yield (
            "outlier",
            [table.name],
            f"{table.name} lies over 1.5 IQR outside its quartiles in "
            f"{_rows(frame.index[beyond[table.name]])}{extreme}. Such rows weigh heavily on RMSE: "
            "check them against the laboratory's records. None was removed.",
        )
    far = far.drop(columns=table.name, errors="ignore")
    if names := list(far.columns[far.any()]):
        yield (
            "outlier",
            names,
            f"{_listed(names)} lie{'s' * (len(names) == 1)} over 3 IQR outside the quartiles in "
            f"{_rows(frame.index[far.any(axis=1)])}. That end of the range rests on few tests.",
        )


CHECKS = _target_from_inputs, _few_rows, _replicates, _duplicates, _collinear, _constant, _outliers


def _statement(name: str, identity: Identity, table: _AuditedTable) -> str:
    but = f" but {_rows(table.inputs.index[identity.misses])}" if len(identity.misses) else ""
    return f"{name_text(name)} = {to_text(identity.formula)} in every row{but}, within rounding"


def _vif_text(vif: float) -> str:
    return "infinite" if vif > 1e6 else f"up to {vif:,.0f}"


def _rows(numbers: pd.Index) -> str:
    return f"row{'s' * (len(numbers) > 1)} {_listed(numbers)}"
