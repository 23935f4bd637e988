"""Tables of the models themselves: settings, trials, weights, equations and the front."""

from collections.abc import Iterator

from soilcli.report.results import Results
from soilcli.report.tables.table import Table, whole, without_empty_columns
from soilcli.report.words import setting_text, squared, with_unit

_MAX_EQUATION = 1500


def settings(model: str, targets: list[Results]) -> Table:
    used = {results.target: results.chosen_settings(model) for results in targets}
    names = dict.fromkeys(name for values in used.values() for name in values)
    if len({repr(values) for values in used.values()}) == 1:
        used = {"Value": used[targets[0].target]}
    rows = [
        [name, *(_shortened(setting_text(v.get(name))) for v in used.values())] for name in names
    ]
    swept = any(results.swept(model) for results in targets)
    notes = ["A setting that was swept has the value of the chosen trial."] * swept
    header = ["Setting", *used]
    return Table(
        f"settings/{model}", "methods", f"Settings of {model}", header, rows, notes, folded=True
    )


def trials(results: Results) -> Iterator[Table]:
    mse = squared(results.unit)
    scores = {
        "r2": "R²",
        "r": "R",
        "best_mse": with_unit("Best MSE", mse),
        "mean_mse": with_unit("Mean MSE", mse),
        "validation_rmse": with_unit("Validation RMSE", results.unit),
        "seconds": "Time (s)",
    }
    for model in results.models:
        if not (swept := results.swept(model)):
            continue
        records = results.table("trials", model=model).to_dict("records")
        rows = [
            [
                row["trial"],
                *(setting_text(row[n]) for n in swept),
                *map(row.get, scores),
                row["chosen"],
            ]
            for row in records
        ]
        names = [name.replace("_", " ") for name in swept]
        header, rows = without_empty_columns(["Trial", *names, *scores.values(), "Chosen"], rows)
        key, title = f"trials/{results.target}/{model}", f"Trials of {model} for {results.target}"
        notes = ["R², R and the MSE are of the training rows: the first two for the kept run."]
        marked = next((i for i, row in enumerate(records) if row["chosen"]), None)
        yield Table(
            key, "sweeps", title, header, rows, notes, results.target, 1, len(rows) > 20, marked
        )


def weights(results: Results) -> Table:
    rows = results.table("weights")[["model", "member", "weight"]].to_numpy().tolist()
    key, title = f"weights/{results.target}", f"Ensemble weights for {results.target}"
    header = ["Ensemble", "Member", "Weight"]
    return Table(key, "models", title, header, rows, target=results.target, folded=True)


def equations(results: Results) -> Table:
    rows = [
        [row["model"], whole(row["size"]), _shortened(row["equation"])]
        for row in results.table("equations").to_dict("records")
    ]
    key, title = f"equations/{results.target}", f"Equations for {results.label(results.target)}"
    notes = ["Size counts operators, inputs and constants."]
    header = ["Model", "Size", "Equation"]
    return Table(key, "models", title, header, rows, notes, results.target, folded=True)


def front(results: Results) -> Table:
    columns = ["model", "point", "size", "train_rmse", "test_rmse", "chosen"]
    errors = [with_unit(f"{part} RMSE", results.unit) for part in ("Training", "Test")]
    header = ["Model", "Point", "Size", *errors, "Chosen", "Equation"]
    records = results.table("front").to_dict("records")
    rows = [[*map(row.get, columns), _shortened(row["equation"])] for row in records]
    key, title = f"front/{results.target}", f"The accuracy-size front for {results.target}"
    marked = next((i for i, row in enumerate(records) if row["chosen"]), None)
    return Table(key, "search", title, header, rows, [], results.target, 2, True, marked)


def _shortened(equation: str) -> str:
    equation = equation.replace("\n", "; ")
    if len(equation) <= _MAX_EQUATION:
        return equation
    return f"{equation[:_MAX_EQUATION]} … (cut short: the run folder has all of it)"
