from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from soilcli.data.audit.checks import CHECKS, audit
from soilcli.results.finding import Finding, summarise

PRINTED = Path(__file__).parents[3] / "datasets" / "printed"
pytestmark = pytest.mark.filterwarnings("error")


def audited(table):
    table = table.set_axis(range(1, len(table) + 1))
    return audit(table.drop(columns="UCS"), table["UCS"])


@pytest.mark.parametrize(
    ("target", "formula"),
    [
        ("absorption", "100*(wet_mass - dry_mass)/dry_mass"),
        ("strength", "load/area"),
        ("modulus", "2.13767025*mass^2"),
    ],
)
def test_the_borassus_identities_are_found_on_the_printed_rows(target, formula):
    table = pd.read_csv(PRINTED / f"borassus_{target}.csv").astype(float)
    findings = audit(table.drop(columns=target), table[target])
    assert findings[0].check == "identity"
    assert findings[0].message.startswith(f"{target} = {formula} in every row,")
    (constant,) = (finding for finding in findings if finding.check == "constant")
    assert {"fibre", "activator"} <= set(constant.columns)


def test_a_sound_table_has_no_findings(lab):
    assert audited(lab.assign(soil=["clay", "silt"] * 30)) == []


@pytest.mark.parametrize(
    ("added", "check", "columns"),
    [
        (lambda t: t["cement"] * 1e-9, "duplicate", {"cement"}),
        (lambda t: t["cement"] + t["water"], "collinear", {"cement", "water"}),
        (lambda t: (t["water"] / t["cement"]).round(2), "collinear", {"cement", "water"}),
        (lambda t: t["water"] + np.resize([1, -1, 0.3], 60), "collinear", {"water"}),
        (lambda t: t["UCS"] + np.resize([20, -20, 7], 60), "near_copy", set()),
        (lambda t: "clay", "constant", set()),
        (lambda t: [*range(59), 900], "outlier", set()),
    ],
)
def test_a_faulty_input_is_named(added, check, columns, lab):
    found = [(f.check, set(f.columns)) for f in audited(lab.assign(new=added))]
    assert (check, {"new", *columns}) in found


def test_replicates_give_the_least_error_that_a_model_can_reach(lab):
    (finding,) = audited(pd.concat([lab, lab.assign(UCS=lab["UCS"] + 10)]))
    assert finding.check == "replicates"
    assert "60 distinct" in finding.message and f"{np.sqrt(50):.3g} (SD)" in finding.message


def test_an_outlier_is_cited_by_its_row_number(lab):
    lab.loc[6, "UCS"] = 9000
    assert "in row 7," in audited(lab)[0].message


@pytest.mark.parametrize("name", ["self", "q1", "column"])
def test_the_target_may_have_any_name(lab, name):
    assert audit(lab.drop(columns="UCS"), lab["UCS"].rename(name)) == []


@pytest.mark.parametrize("n", [2, 3, 15])
def test_few_rows(lab, n):
    assert "few_rows" in [finding.check for finding in audited(lab[:n])]


def test_a_constant_target_and_text_inputs_alone():
    table = pd.DataFrame({"soil": list("ab" * 9), "site": list("xy" * 9), "UCS": 1.0})
    assert {"constant", "duplicate"} <= {finding.check for finding in audited(table)}


def test_the_summary_puts_the_gravest_first_and_says_a_shared_finding_once():
    findings = [Finding("collinear", target, (), "Together.") for target in ("CBR", "UCS")]
    findings.append(Finding("identity", "UCS", (), "Arithmetic."))
    assert summarise(findings) == ["UCS: Arithmetic.", "CBR, UCS: Together."]


def test_the_summary_points_to_what_it_leaves_out():
    lines = summarise(Finding("pole", "UCS", (), f"Pole {i}.") for i in range(9))
    assert len(lines) == 5 and "audit.csv" in lines[-1]


def test_identities_are_found_among_500_inputs():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(10, 40, (150, 499)).round(2)).add_prefix("x")
    table["total"] = table["x7"] + table["x300"]
    strength = (table["x450"] / (1 + table["x20"] / 100)).round(3).rename("UCS")
    steps = []
    findings = audit(table, strength, lambda: steps.append(1))
    found = {(finding.check, *sorted(finding.columns)) for finding in findings}
    assert {("identity", "x20", "x450"), ("collinear", "total", "x300", "x7")} <= found
    assert len(steps) == len(CHECKS)
