"""What has no whole record, grouped by cause, with what to do about each cause."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from usptotempl.patents.flaws import FlawKind
from usptotempl.patents.gaps import GapKind
from usptotempl.patents.record import number_order

LONGEST_REASON = 400
MANY = 100
AGAIN = "Run the same crawl again. It asks only for what it lacks."
BY_NUMBER = "Ask Patent Public Search for them, with `-a source=ppubs -a numbers=…`."
WEEK_AGAIN = (
    "So many in one week point to a faulty file. Get the week again: {}, and run the same crawl. "
    "If they are still absent, save the list, and crawl `-a source=ppubs -a numbers=list.txt`."
)
FROM_BULK = "The USPTO’s weekly files may have them: crawl their dates with `-a source=bulk`."


class Cause(NamedTuple):
    """`advice` may have code between backticks."""

    title: str
    advice: str = ""
    for_many: str = ""  # in its place, past MANY in one week


Causes = dict[GapKind | FlawKind | None, Cause]  # None stands for every other kind


class Group(NamedTuple):
    cause: Cause
    count: int  # type: ignore[assignment]
    reasons: list[tuple[str, list[str]]]  # each with its names in order, commonest first
    advice: str

    @property
    def names(self) -> list[str]:
        return sorted((name for _, names in self.reasons for name in names), key=number_order)

    @property
    def lead(self) -> str:
        """The clauses that all its reasons start with, which need saying only once."""
        reasons = [reason for reason, _ in self.reasons]
        leads = (
            (reasons[0][: clause.end()] for clause in re.finditer("[:;] ", reasons[0])) if reasons[1:] else ()
        )
        return max((lead for lead in leads if all(each.startswith(lead) for each in reasons)), default="")


class Reasons:
    """Counts every name under its kind's cause, and keeps the first `most` names."""

    def __init__(self, causes: Causes, most: int = 10_000) -> None:
        self.count = 0
        self._causes, self._most = causes, most
        self._counts: Counter[Cause] = Counter()
        self._weekly: dict[Cause, Counter[str | None]] = defaultdict(Counter)
        self._names: dict[Cause, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))

    def add(self, name: str, kind: GapKind | FlawKind, reason: str, week: str | None = None) -> None:
        cause = self._causes.get(kind, self._causes[None])
        self._counts[cause] += 1
        self._weekly[cause][week] += 1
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
            has_many = max(self._weekly[cause].values()) > MANY
            groups.append(Group(cause, count, reasons, (has_many and cause.for_many) or cause.advice))
        return groups


def _of_weekly_files(how_to_renew: str) -> Causes:
    again = WEEK_AGAIN.format(how_to_renew)
    return {
        GapKind.NOT_IN_WEEKLY_FILE: Cause(
            "On the USPTO’s list, but not in its weekly file",
            f"The file itself lacks them. {BY_NUMBER}",
            again,
        ),
        GapKind.UNREADABLE_IN_WEEKLY_FILE: Cause(
            "Unreadable in their weekly file", f"The same file will fail again. {BY_NUMBER}", again
        ),
    }


_SERVICE_FAILED = Cause("The service or the network failed", f"Such faults pass. {AGAIN}")
_MISSING: Causes = {
    GapKind.WITHDRAWN: Cause("Withdrawn before issue", "These never issued, so no crawl can find them."),
    GapKind.NOT_A_US_NUMBER: Cause(
        "Not US patent numbers",
        "Correct or remove these lines of your list. `numbers.csv` has each beside your own columns.",
    ),
    GapKind.NOT_IN_SELECTION: Cause(
        "No such patent in this selection",
        "Check each number, or ask for it without the other arguments. The same crawl will not find it.",
    ),
    GapKind.NO_SUCH_PATENT: Cause(
        "No such patent",
        "Check each number for a slip, or a lost prefix such as D or RE. Another crawl will not find it.",
    ),
    GapKind.ONLY_A_SCAN: Cause(
        "Only a scan exists", "There is no text to fetch. The images are at Patent Public Search."
    ),
    GapKind.RUN_STOPPED: Cause("The run stopped first", AGAIN),
    GapKind.PAST_LIMIT: Cause("Past a limit of size or nesting", "Another run will refuse them too."),
    GapKind.EXTRACTOR_CRASHED: Cause(
        "An extractor crashed",
        "That is a fault of usptotempl. The pages are stored, so a corrected release needs no new download.",
    ),
    GapKind.DAMAGED_IN_STORE: Cause(
        "Damaged in the store", "Crawl them again. That replaces the stored copy."
    ),
    GapKind.RULES_FIND_NOTHING: Cause(
        "The taught rules read nothing",
        "Add one of these pages to your examples, and run `usptotempl learn` again.",
    ),
    GapKind.WEEK_WITHOUT_CPC: Cause(
        "Weeks whose file has no CPC classes", "Leave out `cpc`, or crawl these weeks with `-a source=ppubs`."
    ),
    GapKind.WEEK_NOT_ON_PORTAL: Cause(
        "Weeks that the portal does not have",
        "Every patent of these weeks is absent. Try later, or crawl their dates with `-a source=ppubs`.",
    ),
    GapKind.WEEK_NOT_FETCHED: Cause(
        "Weeks that could not be had", f"Every patent of these weeks is absent. {AGAIN}"
    ),
}
MISSING_PATENTS: Causes = {
    **_MISSING,
    **_of_weekly_files("move its zip out of `weekly-files/`"),
    GapKind.NOT_SERVED: Cause(
        "Listed by the service, which then did not serve them",
        f"An immediate rerun will probably get the same answer, so try in a day or two. {FROM_BULK}",
    ),
    GapKind.SERVICE_FAILED: _SERVICE_FAILED,
    GapKind.CUT_OFF: _SERVICE_FAILED,
    None: Cause("No page or document could be read", f"{AGAIN} {FROM_BULK}"),
}
MISSING_FILES: Causes = {
    **_MISSING,
    **_of_weekly_files("download its file anew"),
    None: Cause(
        "Files that could not be read",
        "Each may hide a record. Save it again, or take it out of the folder; then crawl again.",
    ),
}
LOSSES: Causes = {
    FlawKind.RULES_MISS: Cause(
        "Learned rules miss part of these pages",
        "The rules had too few examples of the fields that the reason names. The next crawl learns again.",
    ),
    FlawKind.LEFT_OVER: Cause(
        "Some text went into no field",
        "The page has a part that its extractor does not know. The values that were read still stand.",
    ),
    None: Cause("A value is absent, or in doubt", "Do not rely on the fields that the reason names."),
}
SKIPS: Causes = {
    GapKind.UNKNOWN_LAYOUT: Cause(
        "Pages that no extractor knows",
        "To get their fields, give an example of each template to `usptotempl learn`.",
    ),
    GapKind.NOT_A_PATENT: Cause("Pages that hold no patent"),
    GapKind.GIVEN_BY_ANOTHER_FILE: Cause("Unread files whose patent another file gave"),
    None: Cause("Other files"),
}
DUPLICATES: Causes = {None: Cause("Further copies", "Each record comes from its fullest copy.")}
