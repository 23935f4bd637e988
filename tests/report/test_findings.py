import numpy as np
import pandas as pd

from soilcli.report.findings import summary
from soilcli.report.view import TargetView


def test_beside_a_tree_the_page_offers_no_equation_with_a_pole(fitted):
    dose = np.r_[1:5:0.1, 6:10:0.1]
    table = pd.DataFrame({"dose": dose, "UCS": np.where(dose < 5.5, 100.0, 200.0)})
    models = {
        "tree": {"type": "cart"},
        "linear": {"type": "linear"},
        "step": {"type": "formula", "expression": "150 + 50*tanh(dose - 5.5) + 0.1/(dose - 5.5)"},
    }
    run = fitted(table, models=models)
    errors = run.trials.set_index("model")["validation_rmse"]
    assert errors["tree"] < errors["step"] < errors["linear"]
    assert summary(TargetView(run, "UCS")).equation.model == "linear"
