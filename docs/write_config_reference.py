"""Write docs/config.md from the typed config. A test fails when the page is out of date."""

import inspect
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic_core import to_jsonable_python

from synsurp.models.architectures import Architecture
from synsurp.settings import Settings
from synsurp.study.config import Config, Model

INTRODUCTION = """# Config reference

<!-- Written by docs/write_config_reference.py. Edit the settings classes, and run it. -->

A study is one YAML file, given with `--configfile`. A file that has a `study` key stands alone; one
without changes the demo's `config.yaml`. An unknown key or an impossible value fails before any
job, by name.
"""


def parts(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from parts(argument)


def sections(kind: type[Settings], path: str) -> Iterator[str]:
    rows, nested = [], []
    for name, field in kind.model_fields.items():
        inner = [
            p for p in parts(field.annotation) if isinstance(p, type) and issubclass(p, Settings)
        ]
        if inner:
            each = ".NAME" if get_origin(field.annotation) is dict else ""
            nested.append((inner[0], f"{path}.{name}{each}".lstrip(".")))
            continue
        default = (
            "required"
            if field.is_required()
            else f"`{json.dumps(to_jsonable_python(field.default))}`"
        )
        if kind is Architecture:
            default = "as in `like`"
        choices = [
            v for p in parts(field.annotation) if get_origin(p) is Literal for v in get_args(p)
        ]
        values = f" Values: {', '.join(f'`{value}`' for value in choices)}." if choices else ""
        meaning = " ".join(str(field.description).split())  # a table's row is one line
        rows.append(f"| `{name}` | {default} | {meaning}{values} |\n")
    if kind is Model:
        nested.insert(0, (Architecture, f"{path}.architecture"))
    table = "\n| key | default | meaning |\n|---|---|---|\n" + "".join(rows) if rows else ""
    yield f"## {f'`{path}`' if path else 'Top level'}\n\n{inspect.getdoc(kind)}\n{table}"
    for child in nested:
        yield from sections(*child)


def page() -> str:
    return "\n".join([INTRODUCTION, *sections(Config, "")])


if __name__ == "__main__":
    Path(__file__).with_name("config.md").write_text(page())
