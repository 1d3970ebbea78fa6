"""The gaps in summaries that earlier releases stored as sentences. No other code reads a sentence."""

from __future__ import annotations

import re
from typing import NotRequired, TypedDict

from usptotempl.patents.gaps import Gap, GapKind

# What those releases wrote. The first that fits is taken.
_SIGNS = {
    GapKind.WITHDRAWN: "^does not exist: it was withdrawn",
    GapKind.NOT_A_US_NUMBER: "^does not exist as a US patent",
    GapKind.NOT_IN_SELECTION: "^does not exist.*rest of the selection",
    GapKind.NO_SUCH_PATENT: "^does not exist",
    GapKind.ONLY_A_SCAN: "only as a scan",
    GapKind.RUN_STOPPED: "the run stopped",
    GapKind.PAST_LIMIT: "than the limit",
    GapKind.EXTRACTOR_CRASHED: "extractor crashed",
    GapKind.RULES_FIND_NOTHING: "rules find nothing",
    GapKind.NOT_IN_WEEKLY_FILE: "on the USPTO's list",
    GapKind.UNREADABLE_IN_WEEKLY_FILE: r"^document \d+ of",
    GapKind.WEEK_WITHOUT_CPC: "no CPC classes",
    GapKind.WEEK_NOT_ON_PORTAL: "lists no file|no document of this date",
}
_SIGNS_OF_PAGES = {
    GapKind.SERVICE_FAILED: r"HTTP 5\d\d|HTTP 429|no reply|connection|resolved|reply was cut off",
    GapKind.NOT_SERVED: "HTTP 4(03|04|10)",
    GapKind.CUT_OFF: "cut off",
}
_WEEKLY_FILE = re.compile(r"list for the week, but not in (.+?)(?:\. It may have been withdrawn|$)")


class OldGap(TypedDict):
    number: str
    reason: str
    date: NotRequired[str]


def read_old_gap(old: OldGap) -> Gap:
    name, words, date = old["number"], old["reason"], old.get("date")
    is_week = name == f"the week of {date}"
    signs = _SIGNS | ({GapKind.WEEK_NOT_FETCHED: ""} if is_week else _SIGNS_OF_PAGES)
    kind = next((kind for kind, sign in signs.items() if re.search(sign, words)), GapKind.UNREAD)
    file = re.match(r"(.+)#\d+$", name) or _WEEKLY_FILE.search(words)
    return Gap(kind, words, "" if is_week else name, date, file[1] if file else None)
