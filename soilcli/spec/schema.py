"""The config's keys, with their types, defaults and meanings."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictInt,
    WithJsonSchema,
    model_validator,
)

from soilcli.analysis.sensitivity.registry import CONFIG_NAMES
from soilcli.models.settings import Number, Whole
from soilcli.spec.document import Key

DEFAULT_MODELS: dict[str, dict[str, Any]] = {
    "linear": {"type": "linear"},
    "cart": {"type": "cart", "max_leaf_nodes": 16},  # A tree that can be read.
    "gbr": {"type": "gbr"},
    "symbolic": {"type": "symbolic"},
    "gpr": {"type": "gpr"},
    "extra_trees": {"type": "extra_trees", "n_estimators": 50, "max_leaf_nodes": 256},
    "blend": {"type": "ensemble", "members": ["gpr", "extra_trees"]},
}

_WAYS_TO_SPLIT = ("method", "test_size", "folds", "repeats", "column")

Transform = Literal["none", "log"]
TargetTransform = Literal["auto", "none", "log"]
if TYPE_CHECKING:
    Method = str
else:
    Method = Literal[CONFIG_NAMES]


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _none_word(value: Any) -> Any:
    """Read `validation: none` as no folds, which spares its users the errors of a union."""
    return {"folds": 0} if value is False or str(value).lower() == "none" else value


Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], BeforeValidator(_listed, json_schema_input_type=list[str] | str)]
Codes = Annotated[
    list[str], BeforeValidator(_listed, json_schema_input_type=list[str | float] | str | float)
]
Level = Annotated[str, WithJsonSchema({"type": ["string", "number"]})]
Printed = Annotated[str, Field(pattern=r"^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?$")]
Seed = Annotated[Whole, Field(ge=0, lt=2**32)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Data(Section):
    """One table."""

    source: Name = Field(description="A file, relative to the config, or a named data set.")
    targets: Names = Field(min_length=1, description="The columns to predict.")
    inputs: Names | None = Field(
        None, min_length=1, description="The columns to predict from; by default as `init` picks."
    )
    optional_targets: Names = Field([], description="Targets to skip if the table lacks them.")
    categories: Names = Field([], description="Inputs to read as text even if they hold numbers.")
    units: dict[str, str] = Field({}, description="Units by column, for labels.")
    missing: Literal["keep", "drop", "fill"] = Field(
        "keep", description="What becomes of a row that lacks an input."
    )
    blanks: dict[str, Literal["zero", "above", "unknown"]] = Field(
        {}, description="What a blank cell means, by column."
    )
    read_as: dict[str, Number] = Field({}, description="The number for a cell such as `trace`.")
    side_by_side: dict[str, Annotated[dict[str, dict[str, Level]], Field(min_length=1)]] = Field(
        {}, description="For a new column: the headers to stack, each with its specimens' inputs."
    )
    correlation_filter: Number | None = Field(
        None, gt=0, le=1, description="Of two inputs with at least this |r|, drop one."
    )
    sheet: Annotated[str, WithJsonSchema({"type": ["string", "integer"]})] | None = Field(
        None, description="A workbook's sheet, by name or number."
    )
    encoding: str | None = Field(None, description="A text file's encoding, if not UTF-8.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    separator: str | None = Field(None, description="A text file's column separator.")
    header_row: Whole | None = Field(None, ge=1, description="The row of the column names.")
    last_row: Whole | None = Field(None, ge=1, description="The last row of data.")
    missing_values: Codes | None = Field(None, description="Codes for a gap, such as -999.")


class Split(Section):
    """How rows are set aside for testing."""

    method: Literal["cross_validation", "auto", "random", "grouped"] = Field(
        "auto",
        description="`cross_validation` tests every row, and is the default if no key says how to "
        "split. `auto` and `grouped` set rows aside, and keep equal inputs or groups together.",
    )
    test_size: Number = Field(0.2, gt=0, description="A share below 1, or a number of rows.")
    seed: Seed | None = Field(None, description="By default the experiment's seed.")
    repeats: Whole = Field(1, ge=1, le=1000, description="Splits, to give each metric a spread.")
    folds: Whole | None = Field(None, ge=2, description="Test on each of k folds in turn.")
    group: Name | None = Field(None, description="A column naming the soil, site or source.")
    column: Name | None = Field(None, description="A column that holds `train` or `test`.")
    compare: bool = Field(True, description="Also score on new mixes and new groups.")

    @model_validator(mode="before")
    @classmethod
    def _test_every_row_by_default(cls, given: Any) -> Any:
        if isinstance(given, dict) and all(given.get(key) is None for key in _WAYS_TO_SPLIT):
            return given | {"method": "cross_validation"}
        return given


class Validation(Section):
    """Folds of the training rows, from which settings, weights and intervals are taken."""

    folds: Whole = Field(5, ge=0, le=100, description="0 is the same as `validation: none`.")
    level: Number = Field(0.9, gt=0, lt=1, description="The prediction interval's coverage.")


ValidationOrNone = Annotated[
    Validation, BeforeValidator(_none_word, json_schema_input_type=Validation | Literal["none"])
]


class SettingRange(Section):
    """The values between two ends. They are whole numbers if both ends are."""

    low: StrictInt | Number
    high: StrictInt | Number
    log: bool = Field(False, description="Search on a logarithmic scale.")


class Tuning(Section):
    """An Optuna search for the settings of least cross-validated error."""

    trials: Whole = Field(50, ge=1, le=2000, description="The settings to try.")
    space: dict[str, Annotated[list[Any], Field(min_length=1)] | SettingRange] | None = Field(
        None, description="For each setting its choices or its range; by default the model's own."
    )


class Sweep(Section):
    """A model's settings, which are its other keys, and the ways to vary them."""

    model_config = ConfigDict(extra="allow")

    trials: list[dict[str, Any]] | None = Field(
        None, min_length=1, description="Settings to try; each entry changes the one before."
    )
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = Field(
        None, description="Values to try, in every combination."
    )
    tune: Tuning | None = Field(None, description="A search, in place of `trials` and `grid`.")

    @property
    def settings(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Model(Sweep):
    """One model."""

    type: Name | None = Field(None, description="The kind of model; by default its name.")
    targets: Names | None = Field(None, description="The targets it is for; by default all.")
    per_target: dict[str, Sweep] = Field({}, description="Settings for one target alone.")
    validation: ValidationOrNone | None = Field(None, description="By default the experiment's.")
    transform: Transform | None = Field(None, description="By default the experiment's.")


class Paper(Section):
    """A published study to set the results beside."""

    title: str = Field(description="The study's title.")
    notes: list[str] = Field([], description="What a reader of the comparison should know.")
    tables: dict[str, str] = Field({}, description="The paper's number for each of our tables.")
    disputed: Names = Field([], description="Metrics whose published values get no verdict.")
    results: dict[str, dict[str, dict[str, dict[str, Printed]]]] = Field(
        {}, description="Figures as printed, by target, model, part and metric."
    )


class Config(Section):
    """A soilcli experiment."""

    name: Name | None = Field(None, description="Ends the folder's name; by default the file's.")
    seed: Seed = Field(0, description="The seed of the models, and of the split by default.")
    data: Annotated[
        list[Data], BeforeValidator(_listed, json_schema_input_type=Data | list[Data])
    ] = Field(min_length=1, description="A table, or a list of tables.")
    split: Split = Field(default_factory=Split)
    validation: ValidationOrNone = Field(default_factory=Validation)
    transform: TargetTransform | dict[str, TargetTransform] = Field(
        "auto",
        description="`log` fits the logarithm, as `auto` does for a target that spans decades.",
    )
    refit: Literal["none", "all"] = Field("none", description="`all` adds a fit on all rows.")
    models: dict[Name, Model] = Field(
        default_factory=lambda: {name: Model(**keys) for name, keys in DEFAULT_MODELS.items()},
        min_length=1,
        description="The models, by name.",
    )
    sensitivity: Annotated[
        list[Method], BeforeValidator(_listed, json_schema_input_type=list[Method] | Method)
    ] = Field(["auto"], description="The ways to rank the inputs.")
    rank_sum: Names | None = Field(
        None, description="The models whose perturbation ranks are added; by default all."
    )
    dose: Name | None = Field(None, description="The input to plot the targets against.")
    figures: bool = Field(True, description="Whether to draw the figures.")
    paper: Paper | None = None


def is_text(key: Key) -> bool:
    """Return whether the config holds names or printed figures at this key."""
    match [part for part in key if isinstance(part, str)]:
        case ["name" | "dose" | "rank_sum"] | ["paper", *_] | ["split", "group" | "column"]:
            return True
        case ["data", "source" | "inputs" | "targets" | "optional_targets" | "categories"]:
            return True
        case (
            ["data", "sheet" | "missing_values"]
            | ["data", "units", _]
            | ["data", "side_by_side", _, _, _]
            | ["models", _, *_, "members" | "targets" | "expression"]
        ):
            return True
    return False
