import shutil
from pathlib import Path

from synsurp.files import replacing

_MANIFEST = ".published"  # the files that the last run wrote


def run(files: list[Path], results: Path) -> None:
    """Copy a study's summary tables and figures to results/published/. Others there stay."""
    folder = results.parent / "published" / results.name
    earlier = (folder / _MANIFEST).read_text().splitlines() if (folder / _MANIFEST).exists() else []
    found = [file for path in files for file in (path.glob("[!.]*") if path.is_dir() else [path])]
    names = sorted(file.relative_to(results).as_posix() for file in found)
    with replacing(folder) as scratch:
        for name in names:
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(results / name, scratch / name)
        (scratch / _MANIFEST).write_text("".join(f"{name}\n" for name in names))
    for path in list(folder.rglob("*")):
        if (name := path.relative_to(folder).as_posix()) in earlier and name not in names:
            path.unlink()
