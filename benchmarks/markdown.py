"""Printing results as a Markdown table, a row at a time."""


def print_header(*names: str) -> None:
    print()
    print_row(*names)
    print("|" + "---|" * len(names), flush=True)


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
