"""What can be told of a reply that no extractor reads."""

from __future__ import annotations

import re
from collections import defaultdict

from usptotempl.page import HTML, Page
from usptotempl.page.text import pieces_of
from usptotempl.patents.extractors.ending import breaks_off
from usptotempl.patents.sources.source import Refused

MOST_ALIKE = 10  # patents
_WORD_WITH_A_DIGIT = re.compile(rb"(?<![\w+/=-])(?=[\w+/=-]*\d)[\w+/=-]++")  # a nonce, or the address echoed


class Sameness:
    """Notices an endpoint that gives one and the same reply, whichever patent is asked for."""

    def __init__(self) -> None:
        self._asked_for: dict[int, set[str]] = defaultdict(set)

    def note_patent(self) -> None:
        self._asked_for.clear()

    def note_unread(self, number: str, page: Page) -> None:
        """Raises Refused once too many in a row were the same."""
        if page.format == HTML and carries_number(" ".join(pieces_of(page.root)), number):
            self.note_patent()
            return
        alike = self._asked_for[hash(_WORD_WITH_A_DIGIT.sub(b"", page.body))]
        alike.add(number)
        if len(alike) >= MOST_ALIKE:
            raise Refused(
                f"The service gave the same reply, with no patent in it, for {MOST_ALIKE} patents in a row. "
                "It may be a sign-in page, a block or an outage. The crawl stops rather than work around it."
            )


def ends(page: Page) -> bool:
    return bool(re.search(r"(?i)</(html|body)\s*>", page.text)) and not breaks_off(page.text)


def carries_number(text: str, number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    return bool(re.search(r"(?<![1-9])" + r"[,./ ]?".join(digits) + r"(?!\d)", text))
