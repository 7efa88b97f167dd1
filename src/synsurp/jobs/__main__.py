"""`python -m synsurp.jobs NAME --parameter VALUE ...` calls `run` in that job's module."""

import argparse
import inspect
import sys
from importlib import import_module
from typing import get_origin

from pydantic import TypeAdapter

from synsurp.errors import reported
from synsurp.memory import tune_memory
from synsurp.settings import Settings


def main(name: str, *arguments: str) -> None:
    tune_memory()
    run = import_module(f"synsurp.jobs.{name}").run
    parser = argparse.ArgumentParser(name, description=run.__doc__)
    types = {key: each.annotation for key, each in inspect.signature(run).parameters.items()}
    for key, kind in types.items():
        many = get_origin(kind) is list
        # Snakemake writes nothing at all for an empty string or list.
        parser.add_argument(f"--{key}", nargs="*" if many else "?", const=None if many else "")
    values = {}
    for key, text in vars(parser.parse_args(arguments)).items():
        adapter = TypeAdapter(types[key])
        is_json = get_origin(types[key]) is dict or (
            inspect.isclass(types[key]) and issubclass(types[key], Settings)
        )
        values[key] = adapter.validate_json(text) if is_json else adapter.validate_python(text)
    with reported():
        run(**values)


if __name__ == "__main__":
    main(*sys.argv[1:])
