"""The arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

RunFolder = Annotated[Path, Argument(metavar="RUN", help="A run folder.")]
Data = Annotated[
    list[Path] | None,
    Option("--data", metavar="FILE", help="A table to use in place of the config's."),
]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Where run folders are kept.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a dotted key of the config; repeatable."),
]
Jobs = Annotated[
    int | None, Option(min=1, metavar="N", help="Processes to use.  [default: all cores]")
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")]
Quiet = Annotated[bool, Option("--quiet", "-q", help="Print only notices, errors and the folder.")]
Force = Annotated[bool, Option("--force", help="Replace an output file that exists.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Known = Annotated[
    Path | None,
    Option(metavar="TABLE", help="Measured rows of your own soil, to adjust the model."),
]
Map = Annotated[
    list[str] | None,
    Option("--map", metavar="THEIRS=OURS", help="Another name of a column or level; repeatable."),
]

Sheet = Annotated[str | None, Option(help="A workbook's sheet.")]
Encoding = Annotated[str | None, Option(help="The file's encoding, if not UTF-8.")]
Decimal = Annotated[Literal[".", ","] | None, Option(help="The decimal mark.")]
HeaderRow = Annotated[int | None, Option(min=1, help="The row of the column names.")]
Separator = Annotated[str | None, Option(help="The column separator.")]
LastRow = Annotated[int | None, Option(min=1, help="The last row of data.")]
MissingValue = Annotated[
    list[str] | None, Option(metavar="CODE", help="A code for a gap, such as -999; repeatable.")
]
