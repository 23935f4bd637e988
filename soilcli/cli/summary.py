"""A finished run's results on the terminal."""

import numpy as np
import pandas as pd

from soilcli.analysis.paper import MIN_SPLITS
from soilcli.cli.console import err, out, to_paste
from soilcli.cli.tables import cell, print_table
from soilcli.folder.run import Run

_LONGEST_EQUATION = 400
_MOST_TRIALS = 60
_MOST_INPUTS = 12
_HEADINGS = {
    "r2": "R²",
    "r": "R",
    "mse": "kept MSE",
    "best_mse": "best MSE",
    "mean_mse": "mean MSE",
    "validation_rmse": "CV RMSE",
}


def print_run(run: Run) -> None:
    if not (run.path / "paper.csv").is_file():  # The last of the result tables to be written.
        return
    for target, about in run.record.targets.items():
        if about.recommended:
            _print_scores(run, target)
            _print_trials(_rows(run, "trials", target), target)
            _print_equations(run, target)
            _print_sensitivity(run, target)
            _print_paper(_rows(run, "paper", target), target)
    if len(run.paper):
        _print_paper_notes(run)
    out.print()


def print_failures(run: Run) -> None:
    failures = run.record.failures
    kinds = {(f["target"], f["model"], f["error"]): f for f in reversed(failures)}
    for failure in list(kinds.values())[:10]:
        err.print(f"Failed: {failure['task']}: {failure['error']}", style="red")
    if failures:
        err.print(
            f"{len(failures)} failed; {run.path / 'log.txt'} has the details. If the cause lies "
            f"outside the config, try them again: {to_paste('resume', run.path)}"
        )


def _rows(run: Run, table: str, target: str) -> pd.DataFrame:
    return run.table(table)[run.table(table)["target"] == target]


def _print_scores(run: Run, target: str) -> None:
    about = run.record.targets[target]
    metrics = _rows(run, "metrics", target).set_index(["model", "part"])
    spreads = _rows(run, "summary", target).set_index(["metric", "split", "part", "model"])
    sizes = _rows(run, "equations", target).set_index("model")["size"]
    own, *others = about.splits
    repeated = int(spreads["n"].xs("test", level="part").max()) > 1

    chosen = _rows(run, "trials", target).query("chosen").set_index("model")["validation_rmse"]

    def spread(split: str, part: str, model: str) -> str:
        if ("rmse", split, part, model) not in spreads.index:
            return ""
        mean, sd = spreads.loc[("rmse", split, part, model), ["mean", "sd"]]
        error = chosen[model] if part == "validation" else mean  # Pooled, as in the choice.
        return cell(error) + (f" ± {cell(float(f'{sd:.2g}'))}" if np.isfinite(error + sd) else "")

    splits = [own, *others] if repeated else others
    rows = (
        [
            model + " *" * (model == about.recommended),
            sizes.get(model),
            metrics.loc[(model, "train"), "rmse"],
            spread(own, "validation", model),
            *metrics.loc[(model, "test"), ["rmse", "mae", "r2"]],
            *(spread(split, "test", model) for split in splits),
        ]
        for model in metrics.index.unique("model")
    )
    header = ["model", "size", "train RMSE", "CV RMSE", "test RMSE", "test MAE", "test R²"]
    unit = f" ({about.units[target]})" if target in about.units else ""
    print_table(f"{target}{unit}, tested on {about.splits[own]}", header + splits, rows)
    for split in splits:
        out.print(f"{split}: test RMSE on {about.splits[split]}{', over all splits' * repeated}.")
    asked = run.config["split"]
    if own == asked["method"] == "random" and asked["compare"] and "grouped" not in others:
        out.print("No two rows have equal inputs, so the grouped score is the same.")
    out.print(f"* Recommended: {about.recommended}. {about.reason}")
    if metrics.loc[(about.recommended, "test"), "r2"] <= 0:
        out.print("Even so, it predicts the test rows no better than their mean.", style="yellow")
    audit = _rows(run, "audit", target)
    poles = audit[audit["check"] == "pole"]["message"]
    first_poles = poles.groupby(poles.map(lambda text: text.split(": ")[0]), sort=False).first()
    for message in [*_rows(run, "comparison", target)["message"], *first_poles]:
        out.print(message)


def _print_trials(trials: pd.DataFrame, target: str) -> None:
    for model, own in trials.groupby("model", sort=False):
        if len(own) == 1:
            continue
        title = f"{target}: trials of {model}, scored on the training rows"
        if len(own) > _MOST_TRIALS:
            title += f" (the best {_MOST_TRIALS} of {len(own):,}; trials.csv has all)"
            own = own.sort_values(["validation_rmse", "mse"]).head(_MOST_TRIALS).sort_index()
        shown = own.drop(columns=["target", "model"])
        if np.allclose(own["mse"], own["best_mse"], atol=0):  # No run was passed over for a pole.
            shown = shown.drop(columns="mse")
        shown["chosen"] = own["chosen"].map({True: "*", False: ""})
        header = [_HEADINGS.get(name, name.replace("_", "\n")) for name in shown]
        print_table(title, header, shown.itertuples(index=False))


def _print_equations(run: Run, target: str) -> None:
    for row in _rows(run, "equations", target).to_dict("records"):
        if len(row["equation"]) <= _LONGEST_EQUATION and "\n" not in row["equation"]:
            out.print(f"\n{row['model']}: {target} = {row['equation']}")
        else:
            file = run.model_path(target, row["model"]).relative_to(run.path) / "equation.txt"
            out.print(f"\n{row['model']}: {row['size']} nodes, in {file}")


def _print_sensitivity(run: Run, target: str) -> None:
    about, table = run.record.targets[target], _rows(run, "sensitivity", target)
    ranks = {
        f"{model}\n{method}": own.set_index("input")["rank"]
        for (model, method), own in table.groupby(["model", "method"], sort=False)
        if method != "cluster" and model == about.recommended
    }
    summed = run.config.get("rank_sum", about.models)
    for model, own in table[table["method"] == "perturbation"].groupby("model", sort=False):
        if model in summed:
            ranks[f"{model}\nperturbation"] = own.set_index("input")["rank"]
    ranks["rank sum"] = _rows(run, "ranks", target).set_index("input")["rank"]
    shown = pd.DataFrame(ranks).dropna(how="all").sort_values(list(ranks), kind="stable")
    title = f"{target}: the inputs by rank" + " (the first few)" * (len(shown) > _MOST_INPUTS)
    print_table(title, ["input", *ranks], shown.head(_MOST_INPUTS).itertuples())


def _print_paper(paper: pd.DataFrame, target: str) -> None:
    """Print a table of `published / ours` for each set of metrics that the paper gives."""
    tables: dict[tuple[str, ...], list[list[str]]] = {}
    for (model, part), own in paper.fillna({"verdict": ""}).groupby(["model", "part"], sort=False):
        pairs = zip(own["published"], own["reproduced"], own["verdict"], strict=True)
        cells = [f"{cell(a)} / {cell(b) or '-'} {verdict}".strip() for a, b, verdict in pairs]
        tables.setdefault(tuple(own["metric"]), []).append([model, part, *cells])
    for metrics, rows in tables.items():
        print_table(f"{target}: published / ours", ["model", "part", *metrics], rows)


def _print_paper_notes(run: Run) -> None:
    out.print()
    for note in run.config["paper"]["notes"]:
        out.print(f"Note: {note}")
    if run.stand_in:
        out.print("The data are a stand-in, so there is no verdict on the paper.")
    if run.paper["low"].isna().all():
        out.print(
            f"The paper's split is unknown, and a verdict needs at least {MIN_SPLITS} splits of "
            "measured data: --set split.repeats=20 gives verdicts."
        )
    elif not run.stand_in:
        out.print("A figure is `within` if it lies in our 5-95 % band over the repeated splits.")
