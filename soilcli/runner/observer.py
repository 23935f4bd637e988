"""What a run tells whoever is watching. This one listens to nothing; the command line prints."""

from pathlib import Path

from soilcli.results.finding import Finding


class Observer:
    def opened(self, folder: Path) -> None:
        """Work starts in a run folder."""

    def notice(self, text: str) -> None:
        """Something that the user must know about the run."""

    def audited(self, findings: list[Finding]) -> None:
        """The audit of one run has ended."""

    def stage(self, name: str, estimates: list[float]) -> None:
        """A stage starts, with the estimated seconds of each of its steps if it has any."""

    def advance(self, estimate: float) -> None:
        """The step with this estimate is done."""
