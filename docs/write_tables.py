"""Fill in the manual's tables from results/published/. A test fails when they are stale.

A table stands between `<!-- MODULE.FUNCTION -->` and `<!-- end -->`, which names its source in
tables/.
"""

import re
from pathlib import Path
from pkgutil import resolve_name

from tables.cells import Rows

PAGES = sorted(Path(__file__).parent.glob("*.md"))


def markdown(rows: Rows) -> str:
    header, *body = (list(map(str, row)) for row in rows)
    lines = [
        "|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in (header, *body)
    ]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def filled(page: str) -> str:
    def table(found: re.Match[str]) -> str:
        rows = resolve_name(f"tables.{found[1]}")()
        return f"<!-- {found[1]} -->\n{markdown(rows)}\n<!-- end -->"

    return re.sub(r"<!-- (\w+\.\w+) -->\n.*?<!-- end -->", table, page, flags=re.DOTALL)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(filled(path.read_text()))
