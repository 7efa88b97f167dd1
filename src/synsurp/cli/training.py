from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from synsurp.cli.options import Device
from synsurp.errors import InputError


def train(
    treebank: Annotated[list[Path], Argument(help="Bracketed trees.")],
    output: Annotated[Path, Option(help="The model folder to make.")],
    model: Annotated[
        str, Option(help="lstm, transformer, rnng, rnng-nocomp, cag, cag-nocomp or rnng-lc.")
    ] = "rnng",
    dev: Annotated[
        list[Path] | None, Option(help="Development trees. [default: every 20th tree]")
    ] = None,
    backbone: Annotated[
        str | None, Option(metavar="hf:NAME", help="A frozen causal model to take the words from.")
    ] = None,
    width: Annotated[int | None, Option(help="[default: the paper's]")] = None,
    layers: Annotated[int | None, Option(help="[default: the paper's]")] = None,
    pieces: Annotated[int, Option(help="The size of the vocabulary.")] = 8000,
    split_hyphens: Annotated[bool, Option(help="Whether the treebank splits at hyphens.")] = True,
    epochs: int = 12,
    batch_size: int = 64,
    optimiser: Literal["adam", "muon"] = "adam",
    learning_rate: float = 0.0025,
    dropout: float = 0.2,
    seed: Annotated[int, Option(min=0, max=2**31 - 1)] = 1,
    device: Device = "auto",
) -> None:
    """Train a model on your own treebank. If it is killed, the same command resumes."""
    import shutil

    from synsurp.corpora.treebank_settings import Treebank
    from synsurp.models.architectures import ARCHITECTURES, Architecture
    from synsurp.models.devices import choose_device
    from synsurp.study.code import digest_of
    from synsurp.text.pieces import PieceSettings
    from synsurp.training import loop
    from synsurp.training.preparation import prepare
    from synsurp.training.settings import TrainingSettings

    if model not in ARCHITECTURES:
        raise InputError(f"--model {model}: give one of {', '.join(ARCHITECTURES)}")
    if backbone and ARCHITECTURES[model].system == "words":
        raise InputError(f"--backbone needs a model with parses, which {model} is not")
    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} exists already; move it, or choose another --output")
    sizes = {
        key: size for key, size in {"width": width, "layers": layers}.items() if size is not None
    }
    shape = Architecture.checked(ARCHITECTURES[model].model_dump() | sizes, "options")
    recipe: dict[str, object] = {
        "epochs": epochs,
        "batch_size": batch_size,
        "learning_rate": learning_rate,
    }
    recipe |= {"dropout": dropout, "weight_decay": 0.1, "optimiser": optimiser}
    settings = TrainingSettings.checked({**recipe, "schedule": "trapezoid"}, "options")
    vocabulary = PieceSettings.checked({"size": pieces}, "--pieces")
    files = {"layout": "files", "train": treebank, "dev": dev or []}
    trees = Treebank.checked(files | {"convention": {"split_hyphens": split_hyphens}}, "options")
    where, output = choose_device(device), output.resolve()
    work = output.with_name(f".{output.name}.training")
    prepared = prepare(trees, vocabulary, work / "corpus")
    provenance = {"code": digest_of("training.loop")}
    if backbone is None:
        loop.train(prepared, shape, settings, seed, where, output, work, provenance)
    else:
        from synsurp.backbone.settings import BackboneSettings
        from synsurp.backbone.training import train_on_backbone

        run = prepared, BackboneSettings(name=backbone), shape, settings, seed, where, output
        code = digest_of("backbone.training")
        train_on_backbone(*run, work, work / "backbone", {"code": code, "cache": code})
    shutil.rmtree(work)
