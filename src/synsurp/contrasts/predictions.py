"""SyntaxGym's formula language, as in `[(6;%b%) - (6;%a%)] > 0 & ...`. Nothing is run as code."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from synsurp.errors import InputError

Reference = tuple[int | None, str]  # a region, or None for `*`, the whole sentence; a condition
Lookup = Callable[[Reference], np.ndarray]  # a value for each item

_MAX_TOKENS = 300
_TOKEN = re.compile(
    r"\s*(?:\(\s*(?P<region>\d+|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>\d+\.?\d*|\.\d+)|(?P<mark>\S))"
)
_CLOSING = {"(": ")", "[": "]"}
# From the loosest to the tightest: whether they take truth values and give one, and the operators.
_LEVELS: list[tuple[bool, bool, dict[str, Callable[[Any, Any], Any]]]] = [
    (True, True, {"&": operator.and_, "|": operator.or_}),
    (False, True, {"<": operator.lt, ">": operator.gt, "=": partial(np.isclose, atol=1e-3)}),
    (False, False, {"+": operator.add, "-": operator.sub}),
]


class _Node(NamedTuple):
    is_truth: bool
    value: Callable[[Lookup], Any]


class Prediction:
    """Raises ValueError, with the cause, for a text that is no formula."""

    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.references: list[Reference] = []
        self._tokens = list(_TOKEN.finditer(self.text))[::-1]
        if len(self._tokens) > _MAX_TOKENS or len(re.findall(r"[(\[]", text)) > _MAX_TOKENS // 2:
            raise ValueError(f"it has over {_MAX_TOKENS} parts")
        node = self._level(0)
        if self._tokens:
            raise ValueError(f"{self._tokens[-1][0].strip()!r} follows its end")
        if not node.is_truth or not self.references:
            raise ValueError("it compares no region, as (1;%a%) > (1;%b%) would")
        self.holds: Callable[[Lookup], np.ndarray] = node.value

    def _take(self, *marks: str) -> str | None:
        return (
            self._tokens.pop()["mark"]
            if self._tokens and self._tokens[-1]["mark"] in marks
            else None
        )

    def _level(self, level: int) -> _Node:
        if level == len(_LEVELS):
            return self._operand()
        takes, gives, operators = _LEVELS[level]
        left = self._level(level + 1)
        while mark := self._take(*operators):
            right = self._level(level + 1)
            if (left.is_truth, right.is_truth) != (takes, takes):
                raise ValueError(
                    f"{mark} needs {'a comparison' if takes else 'a number'} on each side"
                )
            left = _Node(gives, partial(_apply, operators[mark], left, right))
        return left

    def _operand(self) -> _Node:
        if opening := self._take(*_CLOSING):
            node = self._level(0)
            if not self._take(_CLOSING[opening]):
                raise ValueError(f"a {opening} is never closed")
            return node
        sign = -1 if self._take("-") else 1
        if not self._tokens or (token := self._tokens.pop())["mark"]:
            raise ValueError("a number, or a region such as (1;%a%), is missing")
        if token["number"]:
            return _Node(False, lambda _: sign * float(token["number"]))
        reference = None if token["region"] == "*" else int(token["region"]), token["condition"]
        self.references.append(reference)
        return _Node(False, lambda lookup: sign * lookup(reference))


def _apply(function: Callable[[Any, Any], Any], left: _Node, right: _Node, lookup: Lookup) -> Any:
    return function(left.value(lookup), right.value(lookup))


def parse_prediction(text: str, source: object) -> Prediction:
    try:
        return Prediction(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source}: the formula {text[:200]!r} does not parse: {error}") from None
