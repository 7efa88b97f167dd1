"""A digest of the code that a job runs, so that changing it reruns that job and no other."""

import ast
from functools import cache
from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def digest_of(*modules: str) -> str:
    """Of modules such as "jobs.train", and all that they import from the package.

    Comments, docstrings and layout do not count.
    """
    return sha256("\0".join(map(_bare_code, files_of(*modules))).encode()).hexdigest()


def files_of(*modules: str) -> list[Path]:
    found, pending = set(), list(map(_file, modules))
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            pending += _imports(path)
    return sorted(found | {script for path in found if (script := path.with_suffix(".R")).exists()})


@cache
def _bare_code(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".R":  # our scripts have no # inside a string
        return "\n".join(filter(None, (line.split("#")[0].strip() for line in text.split("\n"))))
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_docstring(each)]
    return ast.unparse(tree)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _imports(path: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("synsurp."):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [file for file in map(_file, names) if file.exists()]


def _file(module: str) -> Path:
    return _PACKAGE.joinpath(*module.removeprefix("synsurp.").split(".")).with_suffix(".py")
