"""What a check found, and the summary of many findings."""

from collections.abc import Iterable
from dataclasses import dataclass

GRAVITY = (
    "identity",
    "near_copy",
    "typo",
    "missing",
    "blocks",
    "few_rows",
    "pole",
    "replicates",
    "duplicate",
    "collinear",
    "constant",
    "filtered",
    "pooled",
    "outlier",
)
"""The checks, gravest first."""
_SHOWN_PER_TARGET = 4


@dataclass(frozen=True)
class Finding:
    check: str
    target: str
    columns: tuple[str, ...]
    message: str


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    order = {check: position for position, check in enumerate(GRAVITY)}
    return sorted(findings, key=lambda finding: order.get(finding.check, len(order)))


def summarise(findings: Iterable[Finding], whole_list: str = "audit.csv") -> list[str]:
    """Return each target's gravest messages. One that several targets share is given once."""
    by_target: dict[str, list[Finding]] = {}
    for finding in findings:
        by_target.setdefault(finding.target, []).append(finding)
    ranked = [gravest_first(group) for group in by_target.values()]
    targets: dict[str, list[str]] = {}
    for finding in gravest_first(f for group in ranked for f in group[:_SHOWN_PER_TARGET]):
        targets.setdefault(finding.message, []).append(finding.target)
    lines = [f"{', '.join(names)}: {message}" for message, names in targets.items()]
    rest = [f for group in ranked for f in group if f.message not in targets]
    if checks := ", ".join(dict.fromkeys(f.check for f in rest)):
        lines.append(f"{whole_list} has the other findings ({checks}).")
    return lines
