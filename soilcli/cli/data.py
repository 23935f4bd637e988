"""`soilcli data`: list the named data sets, and fetch a measured table."""

from typing import Annotated

import typer

from soilcli.cli.console import err, out

app = typer.Typer(help="The named data sets.", no_args_is_help=True, rich_markup_mode=None)


@app.command("list")
def list_data() -> None:
    """Show each data set, where it comes from, and which table a run would use."""
    from soilcli.data.named import DATASETS, locate

    for name, dataset in DATASETS.items():
        path, provenance = locate(name)
        out.print(name, style="bold")
        out.print(f"  {dataset.description}")
        out.print(f"  Source: {dataset.source}")
        out.print(f"  Terms: {dataset.terms}")
        out.print(f"  In use: {provenance}, {path}")
        if provenance == "stand-in":
            out.print(f"  Real data: {dataset.how_to_get}")


@app.command("fetch")
def fetch_data(name: Annotated[str, typer.Argument(help="A name from `data list`.")]) -> None:
    """Download a measured table to the cache, where later runs find it."""
    from soilcli.data.fetch import downloads, fetch

    for download in downloads(name):
        err.print(f"{download.gives}: {download.url} ({download.terms})")
    out.print(str(fetch(name)))
