"""A set of patent numbers that stays small with millions of them, since they come in long runs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, MutableSet

_LAST_DIGITS = re.compile(r"(.*?)(\d{0,4})", re.ASCII | re.DOTALL)


class NumberSet(MutableSet[str]):
    """Numbers that differ in their last four digits are the bits of one integer.

    >>> numbers = NumberSet(["4159541", "4159542", "D252199", "H12"])
    >>> sorted(NumberSet.from_text(numbers.to_text())), "4159543" in numbers
    (['4159541', '4159542', 'D252199', 'H12'], False)
    """

    def __init__(self, numbers: Iterable[str] = ()) -> None:
        self._blocks: dict[str, int] = {}  # by the number, with # for each of those digits
        for number in numbers:
            self.add(number)

    @classmethod
    def from_text(cls, text: str) -> NumberSet:
        """A word without a colon is a plain number, as formats 1 and 2 of the store have them."""
        numbers = cls(word for word in text.split() if ":" not in word)
        blocks = (word.rpartition(":") for word in text.split() if ":" in word)
        numbers._blocks |= {block: int(bits, 16) for block, _, bits in blocks}
        return numbers

    def to_text(self) -> str:
        return " ".join(f"{block}:{bits:x}" for block, bits in self._blocks.items())

    def add(self, value: str) -> None:
        block, bit = _place_of(value)
        self._blocks[block] = self._blocks.get(block, 0) | 1 << bit

    def discard(self, value: str) -> None:
        block, bit = _place_of(value)
        self._blocks[block] = self._blocks.get(block, 0) & ~(1 << bit)

    def has_all(self, other: NumberSet) -> bool:
        return not any(bits & ~self._blocks.get(block, 0) for block, bits in other._blocks.items())

    def __contains__(self, value: object) -> bool:
        block, bit = _place_of(str(value))
        return bool(self._blocks.get(block, 0) >> bit & 1)

    def __iter__(self) -> Iterator[str]:
        for block, bits in self._blocks.items():
            start, width = block.rstrip("#"), block.count("#")
            ends = (bit for bit, digit in enumerate(reversed(f"{bits:b}")) if digit == "1")
            yield from (f"{start}{end:0{width}}" if width else start for end in ends)

    def __len__(self) -> int:
        return sum(bits.bit_count() for bits in self._blocks.values())


def _place_of(number: str) -> tuple[str, int]:
    parts = _LAST_DIGITS.fullmatch(number)
    assert parts
    return parts[1] + "#" * len(parts[2]), int(parts[2] or 0)
