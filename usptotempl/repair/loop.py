"""The repair loop: learn on some teachers, check on the others, add an example, and keep what passes.

A teacher is a page whose true value is known. Patents and taught fields differ in where those values come
from and in how strictly they are checked, so the caller hands in both.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

K = TypeVar("K")  # the caller's name for a teacher
V = TypeVar("V")  # a field's value
T = TypeVar("T")  # a field's rules

MOST_ROUNDS = 4


class Verdict(NamedTuple, Generic[K]):
    """How one field's rules did on the teachers."""

    passes: bool
    failures: Sequence[K]  # teachers to learn from next, the most telling first


def learn_and_check(
    teachers: Mapping[K, V],
    learn: Callable[[Mapping[K, V]], T],
    check: Callable[[T, Collection[K]], Verdict[K]],
    *,
    first_examples: int,
    fewest_examples: int = 0,
    is_filled: Callable[[V], bool] = bool,
) -> T | None:
    """Of the rules for one field that pass, those with the fewest failures. The newest win a tie.

    `teachers` have the field's value, the best examples first; an empty one says that the page lacks it.
    `check` is told which of them the rules were learned on.
    At first half of the filled teachers are kept for checking, and later a third.
    """
    filled = [key for key, value in teachers.items() if is_filled(value)]
    examples = filled[: max(min(first_examples, len(filled) // 2), fewest_examples)]
    tried = []
    for _ in range(MOST_ROUNDS if examples else 0):
        rules = learn({key: teachers[key] for key in examples})
        tried.append((rules, verdict := check(rules, examples)))
        added = [key for key in verdict.failures if key in teachers and key not in examples][:1]
        if not added or (added[0] in filled and 3 * len({*filled} - {*examples, *added}) < len(filled)):
            break
        examples += added
    passed = [(rules, len(verdict.failures)) for rules, verdict in reversed(tried) if verdict.passes]
    return min(passed, key=lambda each: each[1])[0] if passed else None
