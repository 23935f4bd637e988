"""The methods paragraph of a manuscript, which states what ran, not what the config asked for."""

from collections.abc import Iterable, Iterator

from soilcli.analysis.sensitivity.registry import METHODS
from soilcli.folder.run import Run
from soilcli.models.registry import MODEL_TYPES
from soilcli.phrases import counted, group_noun, listed
from soilcli.render.words import one_line, quantity, setting_text
from soilcli.report.view import TargetView, data_sets
from soilcli.tabular.gaps import is_missing

_UNSET = ("none", "0", "0.0", "false")
_LEFT_OUT = ("expression", "limits")  # These are long, and the table of settings has them.


def methods_paragraph(run: Run, targets: list[TargetView]) -> str:
    sentences = [
        *["The data are a generated stand-in, not measurements."] * run.stand_in,
        *(sentence for group in data_sets(targets) for sentence in _data(group)),
        *_preparation(run, targets),
        *(_cross_validation if targets[0].cross_validated else _splits)(run, targets),
        *_other_splits(targets),
        _models(run, targets),
        *_validation(targets),
        *_outcome(targets),
        *_sensitivity(run),
        *_refit(run, targets),
        _software(run),
    ]
    return one_line(" ".join(sentences))


def _data(group: list[TargetView]) -> Iterator[str]:
    first = group[0]
    total, train, test = (first.row_count(part) for part in ("all", "train", "test"))
    parts = f", of which {train:,} were used for training and {test:,} for testing"
    yield (
        f"Models of {listed(results.label(results.target) for results in group)} were built from "
        f"{listed(map(first.label, first.about.inputs))} on {counted(total, 'row')}"
        f"{parts * (train < total)}."
    )
    tables = zip(first.run.config["data"], first.run.record.tables, strict=False)
    for entry, table in tables:
        if first.target in entry["targets"] and (left_out := table.rows - total) > 0:
            yield f"The table has {table.rows:,} rows; {left_out:,} with a gap were left out."
    if logged := [r.target for r in group if _all_logged(r)]:
        yield f"The logarithm of {listed(logged)} was fitted; errors are in the original units."


def _all_logged(results: TargetView) -> bool:
    return results.log and all(map(results.is_log, results.models))


def _preparation(run: Run, targets: list[TargetView]) -> Iterator[str]:
    for entry in run.config["data"]:
        findings = [found for found in run.findings if found.target in entry["targets"]]
        inputs = {name for r in targets if r.target in entry["targets"] for name in r.about.inputs}
        gaps = inputs & {name for f in findings if f.check == "missing" for name in f.columns}
        if gaps and entry.get("missing") == "fill":
            yield f"Missing values of {listed(sorted(gaps))} were filled from the training rows."
        models = [r.fitted(m) for r in targets if r.target in entry["targets"] for m in r.models]
        tested = (pair for model in models for pair in model.domain.mixes.columns.items())
        kept = {name for name, values in tested if is_missing(values).any()}
        if kept and entry.get("missing") == "keep":
            yield (
                f"Rows that lack {listed(sorted(kept))} were kept. For a model that cannot use a "
                "gap, it was filled from the training rows."
            )
        if dropped := dict.fromkeys(f.columns[0] for f in findings if f.check == "filtered"):
            limit = entry["correlation_filter"]
            yield f"A correlation filter (|r| above {limit}) dropped {listed(dropped)}."


def _for_some(sentences: Iterable[tuple[str, TargetView]], n_targets: int) -> Iterator[str]:
    """Yield each sentence once, with the names of its targets unless it holds for all."""
    owners: dict[str, list[str]] = {}
    for text, results in sentences:
        owners.setdefault(text, []).append(results.target)
    for text, names in owners.items():
        yield text + f" ({listed(names)})" * (len(names) < n_targets) + "."


def _cross_validation(run: Run, targets: list[TargetView]) -> Iterator[str]:
    split, sentences = run.config["split"], []
    for results in targets:
        folds = max(results.table("ranking")["folds"], default=0)
        text = f"Every row was tested by {f'{folds}-fold ' * (folds > 0)}cross-validation"
        sentences.append((text + _keeping(run, results.split, "together"), results))
    yield from _for_some(sentences, len(targets))
    repeats = f" and {split['repeats']} times in all" * (split["repeats"] > 1)
    yield f"The folds were drawn with seed {split['seed']}{repeats}."


def _splits(run: Run, targets: list[TargetView]) -> Iterator[str]:
    split, ways = run.config["split"], dict.fromkeys(results.split for results in targets)
    for way in ways:
        whose = f" of {listed(r.target for r in targets if r.split == way)}" * (len(ways) > 1)
        how = f"drawn at random{_keeping(run, way, 'on one side')} (seed {split['seed']})"
        how = f"those marked in the column {split['column']}" if way == "column" else how
        yield f"The test rows{whose} were {how}."
    # A split has fewer folds than asked if there are few groups, and no split is made twice.
    sentences = []
    for results in targets:
        tested = results.table("repeats", split=results.split, part="test")
        if (folds := tested["fold"].nunique()) > 1:
            sentences.append((f"Each of {folds} folds served in turn as the test rows", results))
        if (repeats := tested["repeat"].nunique()) > 1:
            text = f"The split was made {repeats} times, with the models fitted anew for each"
            sentences.append((text, results))
    yield from _for_some(sentences, len(targets))


def _keeping(run: Run, way: str, where: str) -> str:
    if way == "new_group":
        return f", keeping each {group_noun(run.config['split']['group'])} {where}"
    return f", keeping rows with equal inputs {where}" * (way == "grouped")


def _other_splits(targets: list[TargetView]) -> Iterator[str]:
    if others := [r.tested_on(split) for r in targets for split in list(r.about.splits)[1:]]:
        yield f"The models were also scored on {listed(dict.fromkeys(others))}."


def _models(run: Run, targets: list[TargetView]) -> str:
    described = []
    for model, entry in run.config["models"].items():
        if fitted_for := [results for results in targets if model in results.models]:
            kind = MODEL_TYPES[entry["type"]].description
            details = "; ".join(filter(None, [f'"{model}"', *_settings(model, fitted_for)]))
            described.append(f"{kind} ({details})")
    if not described:
        return "No model was fitted."
    return (
        f"The model{'s were' if len(described) > 1 else ' was'} {listed(described)}. "
        "A setting that is not named was zero, off or unset."
    )


def _settings(model: str, targets: list[TargetView]) -> Iterator[str]:
    """Yield the settings that all targets share, then those of each target, then the sweep."""
    used = {
        results.target: [
            f"{name} = " + ("[{}]" if isinstance(value, list) else "{}").format(setting_text(value))
            for name, value in results.chosen_settings(model).items()
            if name not in _LEFT_OUT and setting_text(value) not in _UNSET
        ]
        + ["fitted to the logarithm"] * (results.is_log(model) and not _all_logged(results))
        for results in targets
    }
    shared = [s for s in used[targets[0].target] if all(s in texts for texts in used.values())]
    yield ", ".join(shared)
    for target, texts in used.items():
        if rest := [text for text in texts if text not in shared]:
            yield f"for {target}, {', '.join(rest)}"
    for results in targets:
        if swept := results.swept(model):
            trials = results.table("trials", model=model)
            error = "validation" if trials["validation_rmse"].notna().any() else "training"
            entry = results.run.config["models"][model]
            search = " of an Optuna search" * ("tune" in entry)
            yield f"{listed(swept)} chosen among {len(trials)} trials{search} by {error} error"
            break


def _validation(targets: list[TargetView]) -> Iterator[str]:
    tests_every_row = targets[0].cross_validated
    schemes: dict[tuple[int, float | None], dict[str, list[str]]] = {}
    for results in targets:
        for model in results.models:
            folds = results.first("ranking", model=model)["folds"]
            interval = results.fitted(model).interval
            scheme = schemes.setdefault((folds, interval.level if interval else None), {})
            scheme.setdefault(model, []).append(results.target)
    for (folds, level), models in schemes.items():
        # A model's targets are named only where the scheme does not hold for all of them.
        names = listed(
            model + f" ({listed(used)})" * (len(used) < sum(model in r.models for r in targets))
            for model, used in models.items()
        )
        names = "every model" if len(schemes) == 1 and len(models) > 2 else names
        if not folds:
            unused = "No" if tests_every_row else "No cross-validation or"
            yield f"{unused} prediction interval was used for {names}."
            continue
        if tests_every_row:
            given = f"{100 * level:g} % conformal prediction intervals" if level else "no interval"
            yield f"For {names}, the errors in the folds gave {given}."
            continue
        intervals = "; no prediction interval could be given"
        if level:
            intervals = f" and {100 * level:g} % conformal prediction intervals"
        yield (
            f"For {names}, {folds}-fold cross-validation within the training rows gave the "
            f"validation error{intervals}."
        )
    if tests_every_row:
        yield (
            "Each fold was scored with the settings, weights and model that the other folds chose. "
            "The models for use were then fitted on all rows."
        )
    else:
        yield "Nothing was fitted or chosen on the test rows."
    yield "R² is 1 − SSE/SST."


def _outcome(targets: list[TargetView]) -> Iterator[str]:
    for results in targets:
        if results.usable:
            error = quantity(results.headline.get("rmse"), results.unit)
            yield (
                f"For {results.target}, {results.about.recommended} was chosen, and the RMSE on "
                f"the {results.test_rows} was {error}."
            )
        elif results.models:
            yield f"No model predicted {results.target} clearly better than its mean."


def _sensitivity(run: Run) -> Iterator[str]:
    if methods := list(run.table("sensitivity").dropna(subset="rank")["method"].unique()):
        yield f"Inputs were ranked {listed(f'by {METHODS[name].meaning}' for name in methods)}."


def _refit(run: Run, targets: list[TargetView]) -> Iterator[str]:
    refitted = dict.fromkeys(
        model
        for results in targets
        for model in results.models
        if (run.model_path(results.target, model) / "refit").is_dir()
    )
    if refitted:
        yield (
            f"For use in design, {listed(refitted)} {'were' if len(refitted) > 1 else 'was'} "
            "fitted again on all rows; the errors are those of the fit on the training rows."
        )


def _software(run: Run) -> str:
    versions = listed(f"{name} {version}" for name, version in run.record.versions.items())
    return f"The analysis used {versions}, with seed {run.config['seed']}."
