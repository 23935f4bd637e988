import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from soilcli.tabular.column import Column, pack

CELLS = st.lists(st.text("0a γ\n\u00a0\0", max_size=40), min_size=1, max_size=30)


@given(CELLS, st.slices(30), st.integers(0, 2**30))
def test_a_packed_column_behaves_as_the_list_of_its_stripped_cells(cells, rows, bits):
    rows = slice(rows.start, rows.stop)
    column = Column.of(pack(cells))[rows]
    expected = [cell.strip().replace("\0", "\ufffd") for cell in cells][rows]
    assert column.tolist() == [column.cell(row) for row in range(len(column))] == expected
    assert column.filled().tolist() == [cell != "" for cell in expected]
    codes, distinct = column.distinct()
    assert [distinct[code] for code in codes] == expected
    assert len(distinct) == len(set(expected))
    mask = np.array([bits >> row & 1 for row in range(len(column))], bool)
    kept = [cell if keep else "" for cell, keep in zip(expected, mask, strict=True)]
    assert column.only(mask).tolist() == kept
