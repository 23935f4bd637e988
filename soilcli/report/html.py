"""Writes a page that holds its style, script and images, and may load nothing else."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from soilcli import phrases
from soilcli.folder.storage import write_text
from soilcli.render import words

_TEMPLATES = Environment(
    loader=PackageLoader("soilcli.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def rendered(*templates: str, **values: Any) -> str:
    return "\n".join(_TEMPLATES.get_template(name).render(values) for name in templates)


def write_html(path: Path, style: str, script: str, **values: Any) -> None:
    """Write the template that has the file's name."""
    write_text(path, html_page(path.name, style, script, **values))


def html_page(template: str, style: str, script: str, **values: Any) -> str:
    shared = {"style": style, "script": script, "words": words, "phrases": phrases}
    return rendered(template, policy=_policy(style, script), **shared, **values)


def data_address(path: Path, kind: str) -> str:
    return f"data:{kind};base64," + base64.b64encode(path.read_bytes()).decode()


def _policy(style: str, script: str) -> str:
    """Allow this style, this script and embedded images, and nothing else."""
    style_hash, script_hash = (
        base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
        for text in (style, script)
    )
    return (
        f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; "
        f"script-src 'sha256-{script_hash}'; base-uri 'none'; form-action 'none'"
    )
