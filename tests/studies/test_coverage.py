import numpy as np

from benchmarks.tables import TABLES, load


def test_ninety_percent_intervals_cover_86_to_96_percent_of_unseen_rows(data_dir, fitted):
    models = {
        "linear": {},
        "cart": {},
        "gbr": {"n_estimators": 50},
        "blend": {"type": "ensemble", "members": ["linear", "gbr"]},
    }
    coverage = []
    for name in TABLES:
        X, y = load(name)
        for seed in range(2):
            run = fitted(X.assign(UCS=y), models=models, seed=seed, sensitivity=[])
            rows = run.predictions.query("part == 'test'")
            inside = (rows["lower"] <= rows["measured"]) & (rows["measured"] <= rows["upper"])
            coverage.append(inside.groupby(rows["model"]).mean())
    assert ((np.mean(coverage, axis=0) >= 0.86) & (np.mean(coverage, axis=0) <= 0.96)).all()
