"""Parser actions, and the partial tree that a sequence of them builds.

Top-down opens a constituent before its children. Left-corner opens it after its first child, and
ends with FINISH. A words-only model shifts every piece, then finishes.
"""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from synsurp.syntax.trees import escape

System = Literal["words", "top-down", "left-corner"]

# Action ids. Opening the constituent with label number i is OPEN + i.
SHIFT, REDUCE, FINISH, OPEN = 0, 1, 2, 3


class PartialTree(NamedTuple):
    brackets: str  # constituents that are still open have no closing bracket
    stack_depth: int  # open brackets, closed constituents and whole words on the stack


def replay(
    actions: Iterable[int],
    system: System,
    labels: Sequence[str],
    token_ending_at: Sequence[str | None],
) -> PartialTree:
    """Run `actions`. `token_ending_at[i]` is the token whose last piece is piece i, if any."""
    stack: list[str] = []
    open_at: list[int] = []
    tokens = iter(token_ending_at)
    for action in actions:
        if action == SHIFT:
            if (token := next(tokens)) is not None:
                stack.append(escape(token))
        elif action == REDUCE:
            start = open_at.pop()
            stack[start:] = [" ".join(stack[start:]) + ")"]
        elif action >= OPEN:
            open_at.append(len(stack) - (system == "left-corner"))
            stack.insert(open_at[-1], f"({labels[action - OPEN]}")
    return PartialTree(" ".join(stack), len(stack))
