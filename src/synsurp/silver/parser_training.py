"""Fine-tuning an encoder as a parser."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
import transformers
from torch import Tensor, nn

from synsurp.corpora.treebank_settings import Treebank
from synsurp.corpora.treebanks import TreeReader
from synsurp.errors import InputError
from synsurp.models.batch import on_device
from synsurp.models.devices import has_fast_bfloat16
from synsurp.models.kernels import Dropout
from synsurp.pretrained.installed_code import read_config, with_weights
from synsurp.pretrained.revisions import revision_of
from synsurp.progress import log
from synsurp.silver.parser import Parser, Tagset, batches_by_length
from synsurp.silver.parser_settings import ParserSettings
from synsurp.silver.parser_storage import save_parser
from synsurp.silver.tetra_tags import tags_of
from synsurp.syntax.bracket_f1 import bracket_f1
from synsurp.syntax.trees import TaggedWord, Tree
from synsurp.text.tokens import Convention
from synsurp.training.checkpoints import Checkpoint
from synsurp.training.epochs import Learner, run_epochs

_HEAD_RATE = 5  # times the encoder's, as the head starts from nothing
_IGNORED = -100  # as a target of `cross_entropy`


def train_parser(
    treebank: Treebank,
    settings: ParserSettings,
    device: torch.device,
    output: Path,
    checkpoints: Path,
    provenance: dict[str, str],
) -> None:
    """Write the epoch with the best development F1. The test split is not read."""
    splits = TreeReader(treebank, tagged=True).splits()
    trees, development = list(splits["train"]), list(splits["dev"])
    if not trees or not development:
        raise InputError("the parser needs a tree in both the train and the dev split")
    torch.manual_seed(settings.seed)
    parser = _pretrained(settings.encoder, _tagset(trees, treebank.convention)).to(device)
    learner = ParserLearner(parser, trees, development, settings)
    log(f"{len(learner.sentences):,} trees; {len(trees) - len(learner.sentences)} are too long")
    record = {"settings": settings.model_dump(), **provenance}
    record["encoder_revision"] = revision_of(settings.encoder)
    checkpoint = Checkpoint(checkpoints, record | {"trees": list(map(str, trees))})
    errors = run_epochs(learner, checkpoint).development_losses
    save_parser(parser, output, record | {"development_f1": [100 - each for each in errors]})
    checkpoint.path.unlink()


def accuracy(parser: Parser, trees: Sequence[Tree]) -> dict[str, float]:
    """On the tagged trees that fit the encoder; F1 and tagging accuracy are in percent."""
    trees = _fitting(parser, trees)
    found = parser.eval().parse([tree.words() for tree in trees])
    gold, guessed = (np.concatenate(list(map(_parts_of_speech, each))) for each in (trees, found))
    return {
        "sentences": len(trees),
        "bracket_f1": bracket_f1(trees, found),
        "tagging_accuracy": 100 * float((gold == guessed).mean()),
    }


class ParserLearner(Learner):
    model: Parser
    schedule, clip, loss_unit = "triangle", 1.0, "points of F1 below 100"

    def __init__(
        self, parser: Parser, trees: list[Tree], development: list[Tree], settings: ParserSettings
    ) -> None:
        self.model, self.development, self.settings = parser, development, settings
        self.seed, self.epochs = settings.seed, settings.epochs
        trees = _fitting(parser, trees)
        self.sentences = [parser.encode(tree.words()) for tree in trees]
        self.targets = _targets(trees, parser.tagset)
        self.steps = self.epochs * len(self.order(0))
        self.bfloat16 = has_fast_bfloat16(parser.device)
        # Fixed embeddings spare a third of each update, and unseen words keep their neighbours.
        parser.encoder.get_input_embeddings().requires_grad_(False)
        tuned = [each for each in parser.encoder.parameters() if each.requires_grad]
        new = [*parser.head.parameters(), *parser.shape_vectors.parameters()]
        groups: list[dict[str, Any]] = [
            {"params": tuned, "peak": settings.learning_rate},
            {"params": new, "peak": _HEAD_RATE * settings.learning_rate},
        ]
        self.optimisers = [torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)]

    def order(self, epoch: int) -> list[np.ndarray]:
        random = np.random.default_rng([self.seed, epoch])
        lengths = np.array([len(sentence.pieces) for sentence in self.sentences])
        batches = batches_by_length(lengths, self.settings.batch_pieces, random)
        return [batches[number] for number in random.permutation(len(batches))]

    def loss(self, part: np.ndarray) -> Tensor:
        with self._autocast():
            logits = self.model([self.sentences[number] for number in part])
        targets = on_device(np.concatenate([self.targets[number] for number in part]), logits.word)
        sums = [
            F.cross_entropy(*pair, reduction="sum") for pair in zip(logits, targets.T, strict=True)
        ]
        return torch.stack(sums).sum() / self.settings.batch_pieces

    def development_loss(self) -> float:
        with self._autocast():
            return 100 - accuracy(self.model, self.development)["bracket_f1"]

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.model.device.type, torch.bfloat16, enabled=self.bfloat16)


def _pretrained(name: str, tagset: Tagset) -> Parser:
    transformers.logging.disable_progress_bar()
    try:
        config = read_config(name)
        config.attention_probs_dropout_prob = 0.0  # torch's own dropout is slow on a CPU
        tokenizer = transformers.AutoTokenizer.from_pretrained(
            name, trust_remote_code=False, add_prefix_space=True
        )
        encoder = with_weights(transformers.AutoModel, name, config)
    except (OSError, ValueError) as error:
        raise InputError(f"the encoder {name}: cannot load it: {error}") from None
    if not tokenizer.is_fast or len(tokenizer("")["input_ids"]) != 2:
        raise InputError(
            f"the encoder {name}: its tokenizer does not mark a text's start and end. "
            "Name a model like BERT or RoBERTa"
        )
    encoder.set_attn_implementation("eager")  # the fused kernel's backward pass is slow in bfloat16
    for path, module in list(encoder.named_modules()):
        if isinstance(module, nn.Dropout):
            encoder.set_submodule(path, Dropout(module.p))
    return Parser(encoder, tokenizer.backend_tokenizer, tagset)


def _fitting(parser: Parser, trees: Sequence[Tree]) -> list[Tree]:
    return [tree for tree in trees if parser.fits(tree.words())]


def _parts_of_speech(tree: Tree) -> list[str]:
    return [word.tag for word in tree.words() if isinstance(word, TaggedWord)]


def _tagset(trees: Sequence[Tree], convention: Convention) -> Tagset:
    chains = [[tag.chain for tag in tags_of(tree)] for tree in trees]
    return Tagset(
        parts_of_speech=tuple(sorted({tag for tree in trees for tag in _parts_of_speech(tree)})),
        word_chains=tuple(sorted({chain for each in chains for chain in each[::2]})),
        gap_chains=tuple(sorted({(), *(chain for each in chains for chain in each[1::2])})),
        root=Counter(tree.label for tree in trees).most_common(1)[0][0],
        convention=convention,
    )


def _targets(trees: Sequence[Tree], tagset: Tagset) -> list[np.ndarray]:
    """For each tree, [words, 3]: the right column of each of `Logits`."""
    part_number, *chain_numbers = (
        {each: number for number, each in enumerate(listed)}
        for listed in (tagset.parts_of_speech, tagset.word_chains, tagset.gap_chains)
    )
    targets = []
    for tree in trees:
        tags = [
            2 * chain_numbers[place % 2][chain] + is_right
            for place, (is_right, chain) in enumerate(tags_of(tree))
        ]
        parts = [part_number[part] for part in _parts_of_speech(tree)]
        targets.append(np.array([parts, tags[::2], [*tags[1::2], _IGNORED]]).T)
    return targets
