import numpy as np
import pandas as pd

from soilcli.render.table import ShownTable
from soilcli.render.terminal import to_lines


def test_columns_align_also_beside_wide_characters():
    rows = [["粘土", -1.5, pd.NA], ["[bold]", np.float64(20), np.int64(3)]]
    table = ShownTable("t", ["Soil", "Test RMSE", "n"], rows, notes=["A note."], marked=1)
    assert to_lines(table) == [
        "            Test",
        "Soil        RMSE  n",
        "───────────────────",
        "粘土      -1.500",
        "[bold] *   20.00  3",
        "A note.",
    ]


def test_a_long_table_is_cut_but_keeps_its_marked_row():
    table = ShownTable("t", ["Trial"], [[number] for number in range(100)], marked=70)
    *rows, note = to_lines(table, most_rows=2)[2:]
    assert [row.strip() for row in rows] == ["0", "1", "70 *"]
    assert note.startswith("3 of 100 rows")
