"""The methods paragraph of a manuscript, made from the run's own settings and versions."""

from collections.abc import Iterator
from typing import Any

from soilcli.folder.run import Run
from soilcli.phrases import counted, listed
from soilcli.report.results import SENSITIVITY, Results, data_sets
from soilcli.report.words import one_line, setting_text

KINDS = {
    "linear": "linear regression",
    "cart": "a regression tree",
    "gbr": "gradient-boosted trees",
    "forest": "a random forest",
    "ensemble": "a weighted ensemble",
    "formula": "a given formula",
    "gplearn": "genetic programming by gplearn",
    "gp": "tree-based genetic programming",
    "mep": "multi expression programming",
    "symbolic": "symbolic regression",
}
_REFIT = (
    "Each model was finally fitted again on all rows, for use in design; the errors are those of "
    "the models fitted on the training rows."
)
_TOLD_APART = ("type", "validation", "transform", "expression", "limits")


def methods_paragraph(run: Run, targets: list[Results]) -> str:
    sentences = [
        *["The data are a generated stand-in, not measurements."] * run.stand_in,
        *(sentence for group in data_sets(targets) for sentence in _data(group)),
        *_preparation(run.config),
        *_splits(run, targets),
        _models(run, targets),
        *_validation(run, targets),
        *_sensitivity(run),
        *[_REFIT] * (run.config.get("refit") == "all"),
        _software(run),
    ]
    return one_line(" ".join(sentences))


def _data(group: list[Results]) -> Iterator[str]:
    first = group[0]
    train, test = (first.row_count(part) for part in ("train", "test"))
    yield (
        f"Models of {listed(results.label(results.target) for results in group)} were built from "
        f"{listed(map(first.label, first.about.inputs))} on {counted(train + test, 'row')}, "
        f"of which {train:,} were used for training and {test:,} for testing."
    )
    if logged := [results.target for results in group if results.log]:
        yield f"The logarithm of {listed(logged)} was fitted; errors are in the original units."


def _preparation(config: dict[str, Any]) -> Iterator[str]:
    if any(table.get("missing") == "fill" for table in config["data"]):
        yield "Missing inputs were filled from the training rows."
    if limits := {table.get("correlation_filter") for table in config["data"]} - {None}:
        yield f"Of two inputs whose |r| passed {listed(sorted(limits))}, one was dropped."


def _splits(run: Run, targets: list[Results]) -> Iterator[str]:
    split = run.config["split"]
    ways = {
        "random": "were drawn at random",
        "grouped": "were drawn at random, keeping rows with equal inputs on one side",
        "new_group": f"were drawn at random, keeping each {split.get('group')} on one side",
        "column": f"were those marked in the column {split.get('column')}",
    }
    owners: dict[str, list[str]] = {}
    for results in targets:
        owners.setdefault(next(iter(results.about.splits)), []).append(results.target)
    for way, names in owners.items():
        whose = f" of {listed(names)}" * (len(owners) > 1)
        yield f"The test rows{whose} {ways[way]}" + (
            f" (seed {split['seed']})." if way != "column" else "."
        )
    if "column" in owners:
        return
    if split.get("folds"):
        yield f"Each of {split['folds']} folds served in turn as the test rows."
    if split.get("repeats", 1) > 1:
        yield f"The split was made {split['repeats']} times, with the models fitted anew for each."
    if others := dict.fromkeys(m for r in targets for m in list(r.about.splits.values())[1:]):
        yield f"The models were also scored on {listed(others)}."


def _models(run: Run, targets: list[Results]) -> str:
    described = []
    for model, entry in run.config["models"].items():
        if own := [results for results in targets if model in results.models]:
            kind = KINDS.get(entry["type"], entry["type"])
            details = "; ".join(filter(None, [f'"{model}"', *_settings(model, own)]))
            described.append(f"{kind} ({details})")
    if not described:
        return "No model was fitted."
    return (
        f"The model{'s were' if len(described) > 1 else ' was'} {listed(described)}. "
        "A setting that is not named was zero, off or unset."
    )


def _settings(model: str, targets: list[Results]) -> Iterator[str]:
    """Yield the settings that all targets share, then each target's own, then the sweep."""
    used = {
        results.target: [
            f"{name} = " + ("[{}]" if isinstance(value, list) else "{}").format(setting_text(value))
            for name, value in results.chosen_settings(model).items()
            if name not in _TOLD_APART and setting_text(value) not in ("none", "0", "false")
        ]
        + ["fitted to the logarithm"] * (results.is_log(model) and not results.log)
        for results in targets
    }
    shared = [item for item in used[targets[0].target] if all(item in own for own in used.values())]
    yield ", ".join(shared)
    for target, own in used.items():
        if rest := [item for item in own if item not in shared]:
            yield f"for {target}, {', '.join(rest)}"
    for results in targets:
        if swept := results.swept(model):
            trials = results.table("trials", model=model)
            error = "validation" if trials["validation_rmse"].notna().any() else "training"
            yield f"{listed(swept)} chosen among {len(trials)} trials by {error} error"
            break


def _validation(run: Run, targets: list[Results]) -> Iterator[str]:
    schemes: dict[tuple[int, float] | None, dict[str, None]] = {}
    for results in targets:
        for model in results.models:
            own = results.settings(model).get("validation", run.config["validation"])
            scheme = None if own == "none" else (own["folds"], own["level"])
            schemes.setdefault(scheme, {})[model] = None
    for scheme, models in schemes.items():
        if scheme is None:
            yield f"No cross-validation or prediction interval was used for {listed(models)}."
        else:
            yield (
                f"For {listed(models)}, {scheme[0]}-fold cross-validation within the training rows "
                f"gave the validation error and {100 * scheme[1]:g} % conformal prediction "
                "intervals."
            )
    yield "Nothing was fitted or chosen on the test rows. R² is 1 − SSE/SST."


def _sensitivity(run: Run) -> Iterator[str]:
    if methods := list(run.table("sensitivity")["method"].unique()):
        yield f"Inputs were ranked {listed(f'by {SENSITIVITY[name][1]}' for name in methods)}."


def _software(run: Run) -> str:
    versions = listed(f"{name} {version}" for name, version in run.record.versions.items())
    return f"The analysis used {versions}, with seed {run.config['seed']}."
