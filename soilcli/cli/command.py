"""The class of every subcommand. It refuses a second value for an option that takes one."""

from collections import Counter
from typing import Any

from typer.core import TyperCommand, TyperOption

from soilcli.errors import InputError


class StrictCommand(TyperCommand):
    """Typer would keep the last of two values without a word."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            single = isinstance(option, TyperOption) and not (option.multiple or option.is_flag)
            if single and count > 1 and not ctx.resilient_parsing:
                raise InputError(
                    f"{option.opts[0]} is given {count} times, but it takes one value. Keep one."
                )
        return super().parse_args(ctx, args)
