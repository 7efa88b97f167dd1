from pathlib import Path

from synsurp.corpora.treebank_settings import Treebank
from synsurp.models.devices import claim_device
from synsurp.silver.parser_settings import ParserSettings
from synsurp.silver.parser_training import train_parser
from synsurp.study.code import digest_of


def run(
    treebank: Treebank,
    settings: ParserSettings,
    device: str,
    checkpoints: Path,
    note: str,
    output: Path,
) -> None:
    """Train the parser that labels the silver treebank."""
    with claim_device(device) as where:
        provenance = {"code": digest_of("silver.parser_training"), "note": note}
        train_parser(treebank, settings, where, output, checkpoints, provenance)
