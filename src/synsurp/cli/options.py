"""The options that several commands share."""

from typing import Annotated

from typer import Option

from synsurp.errors import InputError

Device = Annotated[str, Option(help="auto, cpu, cuda or cuda:N.")]
FrequencyColumn = Annotated[
    list[str] | None,
    Option(metavar="ROLE=NAME", help="The frequency table's column for word, count or logfreq."),
]


def values_by_key(pairs: list[str] | None, option: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pair in pairs or []:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{option} {pair}: write two names with = between them, as in time=RT")
        found.setdefault(key, []).append(value)
    return found


def roles(pairs: list[str] | None, option: str = "--column") -> dict[str, str | list[str]]:
    """A role that is given several times has several columns."""
    found = values_by_key(pairs, option)
    return {role: names[0] if len(names) == 1 else names for role, names in found.items()}
