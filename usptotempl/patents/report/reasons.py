"""What has no whole record, grouped by cause, with what to do about each cause."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from usptotempl.patents.record import number_order
from usptotempl.patents.summary import NO_SUCH_NUMBER

LONGEST_REASON = 400
AGAIN = "Run the same crawl again. It asks only for what it lacks."
BY_NUMBER = "Ask Patent Public Search for them, with `-a source=ppubs -a numbers=…`."
FROM_BULK = "The USPTO’s weekly files may have them: crawl their dates with `-a source=bulk`."


class Cause(NamedTuple):
    """`advice` may have code between backticks. `pattern` is searched for in a reason."""

    title: str
    advice: str = ""
    pattern: str = ""


class Group(NamedTuple):
    cause: Cause
    count: int  # type: ignore[assignment]
    reasons: list[tuple[str, list[str]]]  # each with its names in order, commonest first


class Reasons:
    """Counts every name under its reason's cause, and keeps the first `most` names."""

    def __init__(self, cause_of: Callable[[str], Cause], most: int = 10_000) -> None:
        self.count = 0
        self._cause_of, self._most = cause_of, most
        self._counts: Counter[Cause] = Counter()
        self._names: dict[Cause, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def add(self, name: str, reason: str) -> None:
        cause = self._cause_of(reason)
        self._counts[cause] += 1
        self.count += 1
        if self.count <= self._most:
            shown = reason if len(reason) <= LONGEST_REASON else f"{reason[:LONGEST_REASON]}…"
            self._names[cause][shown].append(name)

    def groups(self) -> list[Group]:
        """The largest first."""
        groups = []
        for cause, count in self._counts.most_common():
            reasons = [(why, sorted(names, key=number_order)) for why, names in self._names[cause].items()]
            reasons.sort(key=lambda each: (-len(each[1]), number_order(each[1][0])))
            groups.append(Group(cause, count, reasons))
        return groups


def first_of(causes: Sequence[Cause]) -> Callable[[str], Cause]:
    """The last of the `causes` has no pattern, so it takes whatever is left."""
    searches = [(re.compile(cause.pattern).search, cause) for cause in causes]
    return lambda reason: next(cause for search, cause in searches if search(reason))


_ANY_SOURCE = (
    Cause("Withdrawn before issue", "These never issued, so no crawl can find them.", "it was withdrawn"),
    Cause(
        "Not US patent numbers",
        "Correct or remove these lines of your list. `numbers.csv` has each beside your own columns.",
        f"^{NO_SUCH_NUMBER} as a US patent",
    ),
    Cause(
        "No such patent in this selection",
        "Check each number, or ask for it without the other arguments. The same crawl will not find it.",
        f"^{NO_SUCH_NUMBER}.*rest of the selection",
    ),
    Cause(
        "No such patent",
        "Check each number for a slip, or a lost prefix such as D or RE. Another crawl will not find it.",
        f"^{NO_SUCH_NUMBER}",
    ),
    Cause(
        "Only a scan exists",
        "There is no text to fetch. The images are at Patent Public Search.",
        "only as a scan",
    ),
    Cause("The run stopped first", AGAIN, "the run stopped"),
    Cause("Past a limit of size or nesting", "Another run will refuse them too.", "than the limit"),
    Cause(
        "An extractor crashed",
        "That is a fault of usptotempl. The pages are stored, so a mended release needs no new download.",
        "extractor crashed",
    ),
    Cause("Damaged in the store", "Crawl them again. That replaces the stored copy.", "Crawl it again"),
    Cause(
        "The taught rules read nothing",
        "Add one of these pages to your examples, and run `usptotempl learn` again.",
        "rules find nothing|no rules that read",
    ),
    Cause(
        "On the USPTO’s list, but not in its weekly file",
        f"The file itself lacks them. {BY_NUMBER}",
        "on the USPTO's list",
    ),
)
_IN_SERVICE = (
    Cause(
        "Listed by the service, which then did not serve them",
        f"An immediate rerun will probably get the same answer, so try in a day or two. {FROM_BULK}",
        r"HTTP 4(03|04|10)\b(?!.*(HTTP 5|no reply|connection))|forb",
    ),
    Cause(
        "The service or the network failed",
        f"Such faults pass. {AGAIN}",
        r"HTTP 5\d\d|HTTP 429|no reply|connection|cut off|resolved",
    ),
    Cause("No page or document could be read", f"{AGAIN} {FROM_BULK}"),
)
_IN_BULK = (
    Cause(
        "Unreadable in their weekly file", f"The same file will fail again. {BY_NUMBER}", r"^document \d+ of"
    ),
    Cause(
        "Weeks whose file has no CPC classes",
        "Leave out `cpc`, or crawl these weeks with `-a source=ppubs`.",
        "no CPC classes",
    ),
    Cause(
        "Weeks that the portal does not have",
        "Every patent of these weeks is absent. Try later, or crawl their dates with `-a source=ppubs`.",
        "lists no file|no document of this date",
    ),
    Cause("Weeks that could not be had", f"Every patent of these weeks is absent. {AGAIN}"),
)
_IN_FILES = (
    Cause(
        "Files that could not be read",
        "Each may hide a record. Save it again, or take it out of the folder; then crawl again.",
    ),
)
_LOSSES = (
    Cause(
        "Learned rules miss part of these pages",
        "The rules had too few examples of the fields that the reason names. The next crawl learns again.",
        "learned rules miss",
    ),
    Cause(
        "Some text went into no field",
        "The page has a part that its extractor does not know. The values that were read still stand.",
        "went into no field",
    ),
    Cause("A value is absent, or in doubt", "Do not rely on the fields that the reason names."),
)

cause_of_partial = first_of(_LOSSES)
cause_of_skip = first_of(
    (
        Cause(
            "Pages that no extractor knows",
            "To get their fields, give an example of each template to `usptotempl learn`.",
            "no known layout",
        ),
        Cause("Pages that hold no patent", "", "not a patent page"),
        Cause("Unread files whose patent another file gave", "", "gave its patent"),
        Cause("Other files"),
    )
)
cause_of_duplicate = first_of([Cause("Further copies", "Each record comes from its fullest copy.")])


def cause_of_missing(source: str) -> Callable[[str], Cause]:
    weekly = _IN_BULK[:-1]  # a report on the whole store may draw on several sources
    own = {"pages": _IN_FILES, "cluster": _IN_FILES, "bulk": _IN_BULK}.get(source, _IN_SERVICE)
    return first_of((*_ANY_SOURCE, *weekly, *own))
