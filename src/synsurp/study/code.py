"""The source files that a job runs, so that editing one reruns that job and no other."""

import ast
from functools import cache
from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


@cache
def _imports(path: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("synsurp."):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [file for file in map(_file, names) if file.exists()]


def _file(module: str) -> Path:
    return _PACKAGE.joinpath(*module.removeprefix("synsurp.").split(".")).with_suffix(".py")


def code_of(*modules: str) -> list[str]:
    """The files of modules such as "jobs.train", and of all that they import from the package."""
    found, pending = set(), list(map(_file, modules))
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imports(path)
    found |= {script for path in found if (script := path.with_suffix(".R")).exists()}
    return sorted(map(str, found))


def digest_of(*modules: str) -> str:
    return sha256(b"".join(Path(path).read_bytes() for path in code_of(*modules))).hexdigest()
