import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from soilcli.errors import ConfigError
from soilcli.locations import builtin
from soilcli.spec.check import checked_spec
from soilcli.spec.json_schema import json_schema
from soilcli.spec.models import spell_out

DATA = "data:\n  source: lab.csv\n  inputs: [cement, days]\n  targets: [UCS]\n"


@pytest.fixture
def load(tmp_path):
    def read(text, *assignments, seed=None):
        path = tmp_path / "my.yaml"
        path.write_text(text, encoding="utf-8", errors="surrogatepass", newline="")
        return checked_spec(path, assignments, seed)

    return read


def trials(spec, model):
    return [trial.settings for trial in spell_out(spec, "UCS")[model].trials]


def test_only_data_is_required(load):
    spec = load(DATA)
    assert spec.name == "my"
    assert [m.type for m in spell_out(spec, "UCS").values()] == [
        "linear",
        "cart",
        "gbr",
        "symbolic",
        "gpr",
        "extra_trees",
        "ensemble",
    ]
    assert spec.config.sensitivity == ["auto"]
    assert spec.config.validation.folds == 5


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("modles: {}", 5, "Did you mean 'models'?"),
        ("split:\n  test_sise: 0.3", 6, "Did you mean 'test_size'?"),
        ("split:\n  method: grupped", 6, "Did you mean 'grouped'?"),
        ("split:\n  test_size: lots", 6, "valid number"),
        ("split:\n  test_size: 70:30", 6, "'70:30'"),
        ("split:\n  repeats: true", 6, "a number"),
        ("split: {column: part, repeats: 3}", 5, "one split"),
        ("validation: {folds: 1}", 5, "at least 2"),
        ("seed: 1\nseed: 2", 6, "duplicate key 'seed', first at"),
        ("split:\n\tseed: 1", 6, "tab"),
        ("sensitivity: [range, sobel]", 5, "Did you mean 'sobol'?"),
        ("transform: {USC: log}", 5, "Did you mean 'UCS'?"),
        ("models:\n  a:\n    type: gbm", 7, "Did you mean 'gbr'?"),
        ("models:\n  a: {}", 6, "type"),
        ("models:\n  gp:\n    seed: 1\n    populaton: 9", 7, "belongs at the top level"),
        ("inputs: [cement]", 5, "belongs under `data`"),
        ("models:\n  gp:\n    populaton: 9", 7, "Did you mean 'population'?"),
        ("models:\n  gp:\n    population: many", 7, "valid integer"),
        ("models:\n  gp:\n    validation: {fold: 3}", 7, "Did you mean 'folds'?"),
        ("models:\n  gp:\n    per_target:\n      USC: {}", 8, "Did you mean 'UCS'?"),
        ("models:\n  gp:\n    trials:\n    - {}\n    - {brood: 2}", 9, "'brood_size'?"),
        ("models:\n  gbr:\n    grid:\n      max_depth: [2, -1]", 8, "max_depth"),
        ("models:\n  e: {type: ensemble, members: [tree]}", 6, "no model 'tree'"),
        ("models:\n  e: {type: ensemble, members: [e]}", 6, "own members"),
        ("models:\n  f:\n    type: formula\n    expression: 2*cemnt", 8, "'cement'?"),
        ("name: !!python/object/apply:os.getcwd []", 5, "tags"),
        ("models: [linear]", 5, "mapping"),
    ],
)
def test_a_mistake_is_refused_with_its_file_line_and_fix(load, text, line, words):
    with pytest.raises(ConfigError) as caught:
        load(DATA + text)
    assert f"my.yaml, line {line}" in str(caught.value)
    assert words in str(caught.value)


def test_a_mistyped_required_key_gets_the_nearest_name(load):
    with pytest.raises(ConfigError, match=r"line 4.*Did you mean 'targets'"):
        load(DATA.replace("targets", "target"))


def test_names_and_numbers_are_read_as_people_mean_them(load):
    spec = load(
        "\ufeffdata:\r\n  source: lab.csv\r\n  inputs: [NO, on, 010, 1e3, true, null]\r\n"
        "  targets: UCS\r\nfigures: no\r\nseed: 010\r\n"
        "models:\r\n  gbr: {learning_rate: 1e-3, n_estimators: 1.0e2}\r\n  linear:\r\n"
    )
    assert spec.config.data[0].inputs == ["NO", "on", "010", "1e3", "true", "null"]
    assert (spec.config.figures, spec.config.seed) == (False, 10)
    (boosting,) = trials(spec, "gbr")
    assert (boosting.learning_rate, boosting.n_estimators) == (0.001, 100)


def test_each_trial_changes_the_one_before_and_a_grid_crosses_them(load):
    spec = load(
        DATA + "models:\n  gbr:\n    subsample: 0.5\n    grid: {learning_rate: [0.1, 0.2]}\n"
        "    trials: [{max_depth: 2, n_estimators: 10}, {n_estimators: 20}]\n"
    )
    found = [(s.max_depth, s.n_estimators, s.learning_rate) for s in trials(spec, "gbr")]
    assert found == [(2, 10, 0.1), (2, 10, 0.2), (2, 20, 0.1), (2, 20, 0.2)]
    assert {s.subsample for s in trials(spec, "gbr")} == {0.5}


def test_merge_keys_and_per_target_settings_layer_in_order(load):
    spec = load(
        DATA + "models:\n  a: &a {type: cart, max_depth: 2, min_samples_leaf: 3}\n"
        "  b: {<<: *a, max_depth: 4, per_target: {UCS: {min_samples_leaf: 5}}}\n"
    )
    assert [(s.max_depth, s.min_samples_leaf) for s in trials(spec, "b")] == [(4, 5)]


def test_the_command_line_wins_over_every_layer(load):
    text = DATA + "split: {seed: 3}\nmodels:\n  cart: {per_target: {UCS: {max_depth: 9}}}\n  gbr:\n"
    spec = load(text, "models.cart.max_depth=2", "models.gbr=null", "split.repeats=4", seed=0)
    assert [s.max_depth for s in trials(spec, "cart")] == [2]
    assert list(spec.config.models) == ["cart"]
    assert (spec.config.split.repeats, spec.config.seed, spec.split_seed) == (4, 0, 0)


def test_a_default_model_can_be_changed_from_the_command_line(load):
    spec = load(DATA, "models.symbolic.max_size=12")
    assert len(spec.config.models) == 7
    assert trials(spec, "symbolic")[0].max_size == 12


def test_a_mistake_on_the_command_line_is_placed_there(load):
    with pytest.raises(ConfigError, match=r"--set split.repets.*Did you mean 'repeats'"):
        load(DATA, "split.repets=3")


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(25)),
        "a: &a [*a]",
        "a: " + "[" * 5000 + "]" * 5000,
        "# " + "x" * 300_000,
        DATA
        + "models:\n  gbr:\n    grid: {max_depth: &v "
        + str([*range(1, 200)])
        + ", n_estimators: *v}",
        DATA + "models:\n  mep: {subpopulations: 10000, subpopulation_size: 100000}",
    ],
    ids=["aliases", "cycle", "nesting", "size", "trials", "population"],
)
def test_a_config_past_a_limit_is_refused(load, text):
    with pytest.raises(ConfigError, match="limit"):
        load(text)


_WORDS = """data source inputs targets split seed folds models type grid trials per_target UCS
members validation transform paper results linear gbr ensemble formula mep expression fit <<"""
_KEYS = st.sampled_from(_WORDS.split())
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | _KEYS | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=3),
    max_leaves=8,
)
_FUZZ = settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])


def loads_or_names_the_place(load, *arguments):
    try:
        spec = load(*arguments)
    except ConfigError as error:
        assert "my.yaml" in str(error) or "--set" in str(error)
    else:
        assert spec.config.data[0].targets


@_FUZZ
@given(st.lists(_KEYS | st.sampled_from([*"[]{}:,-&*!|>'\"#\t\n\\ ?%\x00", ": ", "\n  "])))
def test_any_text_loads_or_gets_a_located_message(load, pieces):
    loads_or_names_the_place(load, DATA + "".join(pieces))


@_FUZZ
@given(st.lists(_KEYS, min_size=1, max_size=4), _VALUES, st.sampled_from(["", "models.gbr."]))
def test_any_value_at_any_key_loads_or_gets_a_located_message(load, keys, value, start):
    loads_or_names_the_place(load, DATA, f"{start}{'.'.join(keys)}={json.dumps(value)}")


@pytest.mark.parametrize("path", sorted(builtin("configs").glob("*.yaml")), ids=lambda p: p.stem)
def test_the_json_schema_accepts_each_study_and_refuses_a_mistyped_setting(path):
    config = yaml.safe_load(path.read_text(encoding="utf-8"))
    jsonschema.validate(config, json_schema())
    next(iter(config["models"].values()))["populaton"] = 1
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(config, json_schema())


def test_the_json_schema_knows_the_bounds():
    config = yaml.safe_load(DATA) | {"split": {"repeats": 0}}
    with pytest.raises(jsonschema.ValidationError, match="minimum"):
        jsonschema.validate(config, json_schema())


LAYERED = DATA + "models:\n  cart: {grid: {max_depth: [1, 2]}, per_target: {UCS: %s}}\n"


@pytest.mark.parametrize(
    ("own", "assignments", "depths"),
    [
        ("{trials: [{max_depth: 5}, {max_depth: 6}]}", [], [5, 6]),
        ("{max_depth: 3}", ["models.cart.max_depth=null"], [None]),
        ("{max_depth: 3}", ["models.cart.grid.max_depth=[7, 8]"], [7, 8]),
    ],
)
def test_the_more_particular_sweep_wins(load, own, assignments, depths):
    assert [s.max_depth for s in trials(load(LAYERED % own, *assignments), "cart")] == depths


def test_narrowing_a_config_is_allowed_and_a_slip_is_not():
    assert checked_spec(Path("harha"), ["data.targets=CBR", "models.gp=null"]).config.rank_sum
    with pytest.raises(ConfigError, match="Did you mean 'UCS'"):
        checked_spec(Path("harha"), ["models.gp.per_target.ucs.population=5"])


def test_a_single_table_is_reached_with_or_without_its_position(load):
    listed = "data:\n- {source: a.csv, targets: [UCS]}\n"
    assert load(listed, "data.sheet=08").config.data[0].sheet == "08"
    assert load(DATA, "data.0.missing=fill").config.data[0].missing == "fill"
    with pytest.raises(ConfigError, match="has no key 'x'"):
        load(DATA, "data.inputs.0.x=1")
