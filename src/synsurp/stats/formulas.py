"""Formulas in lme4's notation. They are parsed into terms, and never evaluated as code."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from formulae import expr
from formulae.parser import ParseError, Parser
from formulae.scanner import ScanError, Scanner

TRANSFORMS = ("log", "log2", "log10", "factor", "scale")
_MAX_CHARACTERS, _MAX_TERMS, _MAX_NESTING = 2000, 200, 20


class Variable(NamedTuple):
    name: str
    transform: str = ""

    def __str__(self) -> str:
        name = self.name if re.fullmatch(r"[A-Za-z][\w.]*", self.name) else f"`{self.name}`"
        return f"{self.transform}({name})" if self.transform else name


Term = tuple[Variable, ...]  # their product


class RandomTerm(NamedTuple):
    group: Term
    intercept: bool = True
    slopes: tuple[Term, ...] = ()  # correlated with each other and with the intercept


class Formula(NamedTuple):
    """A right-hand side. There is always a fixed intercept."""

    fixed: tuple[Term, ...] = ()
    random: tuple[RandomTerm, ...] = ()

    def variables(self) -> list[Variable]:
        """Of fixed effects and random slopes, but not of groups."""
        terms = [*self.fixed, *(slope for each in self.random for slope in each.slopes)]
        return list(dict.fromkeys(variable for term in terms for variable in term))

    def names(self) -> list[str]:
        groups = (variable for each in self.random for variable in each.group)
        return list(dict.fromkeys(variable.name for variable in (*self.variables(), *groups)))

    def written(self, show: Callable[[Variable], str] = str) -> str:
        def products(terms: Iterable[Term]) -> list[str]:
            return [":".join(map(show, term)) for term in terms]

        random = []
        for group, intercept, slopes in self.random:
            varying = " + ".join([str(int(intercept)), *products(slopes)])
            random.append(f"({varying} | {':'.join(map(str, group))})")
        return " + ".join(products(self.fixed) + random) or "1"


def distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    """a:b is b:a."""
    first: dict[frozenset[Variable], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), tuple(dict.fromkeys(term)))
    if len(first) > _MAX_TERMS:
        raise ValueError(f"it has over {_MAX_TERMS} terms")
    return tuple(first.values())


def parse_formula(text: str) -> Formula:
    """Raises ValueError, with the cause."""
    try:
        if len(text) > _MAX_CHARACTERS or max(_depths(text), default=0) > _MAX_NESTING:
            raise ValueError(
                f"the limits are {_MAX_CHARACTERS} characters and {_MAX_NESTING} levels"
            )
        if "~" in (right := text.strip().removeprefix("~")):
            raise ValueError("give only what follows the ~")
        # The library has no ||, so the group carries that mark to `_random`.
        parser = Parser(Scanner(right.replace("||", "| 0 +")).scan(add_intercept=False))
        tree = parser.parse()
        if not parser.at_end():
            raise ValueError(f"a + is missing before {parser.peek().lexeme}")
        random: list[RandomTerm] = []
        fixed, intercept = _terms(tree, random)
        if not intercept:
            raise ValueError("the intercept cannot be left out")
    except (ScanError, ParseError, ValueError, IndexError, RecursionError) as error:
        raise ValueError(f"{text[:200]!r} is no term or formula: {error}") from None
    return Formula(fixed, tuple(dict.fromkeys(random)))


def _depths(text: str) -> Iterator[int]:
    depth = 0
    for bracket in re.findall(r"[()]", text):
        yield (depth := depth + (1 if bracket == "(" else -1))


def _terms(node: Any, random: list[RandomTerm] | None = None) -> tuple[tuple[Term, ...], bool]:
    """The terms, and whether an intercept stays. Random terms, if allowed, go into `random`."""
    if isinstance(node, expr.Grouping):
        inner = node.expression
        if random is not None and isinstance(inner, expr.Binary) and inner.operator.lexeme == "|":
            random += _random(inner.left, inner.right)
            return (), True
        return _terms(inner, random)
    if isinstance(node, expr.Literal) and node.value in (0, 1):
        return (), bool(node.value)
    if not isinstance(node, expr.Binary):
        return ((_variable(node),),), True
    operator = node.operator.lexeme
    left, intercept = _terms(node.left, random if operator in "+-" else None)
    right, right_intercept = _terms(node.right, random if operator == "+" else None)
    if operator == "+":
        return distinct(left + right), intercept and right_intercept
    if operator == "-":
        kept = tuple(term for term in left if set(term) not in map(set, right))
        return kept, intercept and bool(right)
    products = tuple(first + second for first in left for second in right)
    outer = tuple(variable for term in left for variable in term)
    nested = tuple(outer + term for term in right)
    expansions = {":": products, "*": left + right + products, "/": left + nested}
    if operator not in expansions:
        raise ValueError(f"{operator} cannot stand there. Use + - : * /, and (terms | group)")
    return distinct(expansions[operator]), intercept


def _random(left: Any, right: Any) -> list[RandomTerm]:
    (slopes, intercept), (groups, correlated) = _terms(left), _terms(right)
    if not groups:
        raise ValueError("a random term needs a group after its |")
    parts = (
        [(intercept, slopes)] if correlated else [(intercept, ()), *((False, (s,)) for s in slopes)]
    )
    return [RandomTerm(group, *part) for group in groups for part in parts if any(part)]


def _variable(node: Any) -> Variable:
    if isinstance(node, expr.Variable) and node.level is None:
        return Variable(node.name.lexeme)
    if isinstance(node, expr.QuotedName):
        return Variable(node.expression.lexeme[1:-1])
    if isinstance(node, expr.Call) and len(node.args) == 1:
        function, inner = _variable(node.callee).name, node.args[0]
        if function in TRANSFORMS and not isinstance(inner, expr.Literal | expr.Binary):
            variable = _variable(inner)
            if function == "scale":  # as every number is
                return variable
            if not variable.transform:
                return Variable(variable.name, function)
    raise ValueError(f"a term is a column's name, or one of {', '.join(TRANSFORMS)} of a column")
