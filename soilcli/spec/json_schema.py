"""The config's JSON Schema, with the settings of each model type, for editors."""

from typing import Any

from pydantic import TypeAdapter

from soilcli.models.registry import MODEL_TYPES
from soilcli.spec.models import setting_names
from soilcli.spec.schema import Config, Model

_BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}


def json_schema() -> dict[str, Any]:
    schema = Config.model_json_schema()
    definitions = schema["$defs"]
    model = definitions["Model"]
    model["properties"]["type"] = {"enum": list(MODEL_TYPES), "description": "The kind of model."}
    model["allOf"] = []
    for name in MODEL_TYPES:
        of_type = TypeAdapter(MODEL_TYPES[name].settings_class).json_schema()
        definitions |= of_type.get("$defs", {})
        settings = {setting: of_type["properties"][setting] for setting in setting_names(name)}
        model["allOf"].append(
            {
                "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
                "then": {
                    "properties": settings | dict.fromkeys(Model.model_fields, True),
                    "additionalProperties": False,
                },
            }
        )
    # Printed figures are typed as numbers, and kept as text only for their trailing zeros.
    definitions["Paper"]["properties"]["results"].pop("additionalProperties")
    definitions["Paper"]["properties"]["tables"].pop("additionalProperties")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **_with_bounds(schema)}


def _with_bounds(part: Any) -> Any:
    """Rename the bounds that pydantic leaves under its own names when they follow a validator."""
    if isinstance(part, dict):
        return {_BOUNDS.get(key, key): _with_bounds(value) for key, value in part.items()}
    return [_with_bounds(item) for item in part] if isinstance(part, list) else part
