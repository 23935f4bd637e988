"""`report.html`: one page that holds its figures, style and script, and loads nothing else."""

import base64
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from soilcli import phrases
from soilcli.folder.run import Run
from soilcli.folder.storage import write_text
from soilcli.render import words
from soilcli.render.items import SavedFigure
from soilcli.render.table import PROSE, ShownTable
from soilcli.report.calculator import calculator
from soilcli.report.findings import audit_lines, equation, summary
from soilcli.report.view import TargetView

MAX_TABLE_ROWS = 200
_SECTIONS = {
    "data": "Data",
    "overview": "Overview",
    "models": "Models",
    "equations": "Equations",
    "published": "Against the paper",
    "sweeps": "Sweeps",
    "search": "Convergence",
    "trees": "Trees",
    "sensitivity": "Sensitivity",
    "curves": "Curves",
}
_PIXELS_PER_INCH = 120

_TEMPLATES = Environment(
    loader=PackageLoader("soilcli.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(
    run: Run,
    targets: list[TargetView],
    tables: list[ShownTable],
    figures: list[SavedFigure],
    methods: str,
) -> None:
    found = calculator(targets)
    style = _TEMPLATES.get_template("report.css").render()
    script = _TEMPLATES.get_template("calculator.js").render(functions=found.functions)
    page = _TEMPLATES.get_template("report.html").render(
        run=run,
        record=run.record,
        paper=run.config.get("paper") or {},
        targets=targets,
        summaries=[summary(results) for results in targets],
        equations={
            r.target: [equation(r, model) for model in r.table("equations")["model"]]
            for r in targets
        },
        audit=audit_lines(run, targets),
        calculator=found,
        sections=_sections(targets, tables, figures),
        settings=[table for table in tables if table.section == "methods"],
        methods=methods,
        image=lambda figure: _data_address(figure.file("svg")),
        style=style,
        script=script,
        policy=_policy(style, script),
        words=words,
        phrases=phrases,
        limits={"rows": MAX_TABLE_ROWS, "prose": PROSE, "pixels": _PIXELS_PER_INCH},
    )
    write_text(run.path / "report.html", page)


def _sections(
    targets: list[TargetView], tables: list[ShownTable], figures: list[SavedFigure]
) -> list[dict[str, Any]]:
    """Return the sections that have something to show, each divided by target."""

    def of(
        items: Sequence[ShownTable | SavedFigure], section: str, target: str | None
    ) -> list[Any]:
        return [item for item in items if (item.section, item.target) == (section, target)]

    sections = []
    for name, title in _SECTIONS.items():
        parts = [
            {
                "target": target,
                "tables": of(tables, name, target),
                "figures": of(figures, name, target),
            }
            for target in [*(results.target for results in targets), None]
        ]
        if parts := [part for part in parts if part["tables"] or part["figures"]]:
            sections.append({"name": name, "title": title, "parts": parts})
    return sections


def _data_address(path: Path) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(path.read_bytes()).decode()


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
