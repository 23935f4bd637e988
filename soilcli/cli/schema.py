"""`soilcli schema`."""

import json


def schema() -> None:
    """Print the config's JSON Schema, for editors."""
    from soilcli.spec.json_schema import json_schema

    print(json.dumps(json_schema(), indent=2))
