import pandas as pd

from soilcli.report.soils import soil_properties


def test_a_soil_has_its_own_properties_and_no_dose_or_filled_gap():
    mixes = pd.DataFrame({"LL": [40, 40, 55, 55, None, None], "lime": [2, 4, 2, 6, 2, 2.5]})
    labels = pd.Series([*"aabbcc", "", "twin"])
    assert soil_properties(mixes, labels) == [
        ("a", [("LL", 40)]),
        ("b", [("LL", 55)]),
        ("c", [("LL", None)]),
        ("twin", []),
    ]


def test_soils_with_one_mix_each_or_a_single_input_have_no_properties():
    labels = pd.Series(["a", "b"])
    for mixes in (pd.DataFrame({"lime": [2, 4]}), pd.DataFrame(index=[0, 1])):
        assert soil_properties(mixes, labels) == [("a", []), ("b", [])]
