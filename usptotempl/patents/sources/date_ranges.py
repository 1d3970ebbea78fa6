"""The dates that a user types, and the weekdays on which patents and applications come out."""

from __future__ import annotations

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from usptotempl.common.errors import BadArgument

WEEK = timedelta(weeks=1)
# Tried on the date's words and numbers, with the punctuation taken out.
SPELLINGS = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y")
MONTH_SPELLINGS = ("%Y %m", "%m %Y", "%B %Y", "%b %Y", "%Y %B", "%Y %b")
LATEST = "latest"


@dataclass(frozen=True)
class Series:
    """A kind of document that the USPTO issues once a week."""

    name: str  # as the argument `documents` spells it
    noun: str
    verb: str
    first: date  # of those that exist in full text

    @property
    def weekday(self) -> str:
        return f"{self.first:%A}"

    def issue_until(self, day: date) -> date:
        """The last issue date up to and including `day`."""
        return day - timedelta(days=(day - self.first).days % 7)

    def latest_issue(self) -> date:
        return self.issue_until(date.today())


GRANTS = Series("grants", "patent", "issued", date(1976, 1, 6))
APPLICATIONS = Series("applications", "application", "published", date(2001, 3, 15))
SERIES = {series.name: series for series in (GRANTS, APPLICATIONS)}


@dataclass(frozen=True)
class DateRange:
    """Both ends are included."""

    first: date
    last: date
    series: Series = GRANTS

    def issues(self) -> list[date]:
        start = self.series.issue_until(self.first + timedelta(days=6))
        return [start + week * WEEK for week in range((self.last - start).days // 7 + 1)]

    def halves(self) -> tuple[DateRange, DateRange]:
        """Two ranges that share the issues and leave no day out."""
        issues = self.issues()
        middle = issues[len(issues) // 2]
        return replace(self, last=middle - timedelta(days=1)), replace(self, first=middle)

    def __str__(self) -> str:
        if self.first == self.last:
            return f"on {in_words(self.first)}"
        return f"from {in_words(self.first)} to {in_words(self.last)}"


def in_words(day: date) -> str:
    """
    >>> in_words(date(1979, 7, 3))
    'Tuesday 3 July 1979'
    """
    return f"{day:%A} {day.day} {day:%B %Y}"


def parse_date(text: str) -> date:
    """
    >>> {parse_date(text) for text in ("1979-07-03", "19790703", "July 3, 1979", "3 Jul 1979", "7/3/1979")}
    {datetime.date(1979, 7, 3)}
    """
    text = text.strip()
    if us_order := re.fullmatch(r"(\d\d?)/(\d\d?)/(\d{4})", text):
        words = " ".join(us_order.group(3, 1, 2))
    elif compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text):
        words = " ".join(compact.groups())
    else:
        words = _words(text)
    for spelling in SPELLINGS:
        with suppress(ValueError):
            return datetime.strptime(words, spelling).date()
    raise BadArgument(
        f"date: {text!r} is not a date. Write 1979-07-03, 19790703, 'July 3, 1979' or 7/3/1979 "
        "(month first); 1979-07, 1979Q3, 1979 or latest; and a range as 1979-07-03..1979-08-03."
    )


def _words(text: str) -> str:
    plain = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b", "", text.strip().lower())
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"\bsept\b", "sep", plain)))


def _period(text: str, series: Series) -> tuple[date, date]:
    """The first and last day of a year, a quarter, a month or a day."""
    words = _words(text)
    if words == LATEST:
        return series.latest_issue(), series.latest_issue()
    if re.fullmatch(r"[12]\d{3}", words):
        return _months(int(words), 1, 12)
    if quarter := re.fullmatch(r"([12]\d{3}) ?q([1-4])", re.sub(r"^(q\d) ?(\d{4})$", r"\2\1", words)):
        return _months(int(quarter[1]), int(quarter[2]) * 3 - 2, 3)
    for spelling in MONTH_SPELLINGS:
        with suppress(ValueError):
            month = datetime.strptime(words, spelling)
            return _months(month.year, month.month, 1)
    return parse_date(text), parse_date(text)


def _months(year: int, first: int, count: int) -> tuple[date, date]:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def parse_ends(text: str, series: Series = GRANTS) -> tuple[date, date | None]:
    """The first and last day as typed. The last is None for an open range."""
    start, dots, end = text.partition("..")
    if dots and not start.strip():
        raise BadArgument(f"date: the range {text!r} needs a first day, as in 1979-07-03..1979-08-03.")
    first, last = _period(start, series)
    if dots and _words(end) in ("", LATEST):
        return first, None
    last = _period(end, series)[1] if dots else last
    if last < first:
        raise BadArgument(f"date: the range is reversed: {in_words(first)} comes after {in_words(last)}.")
    return first, last


def issue_dates(text: str, series: Series = GRANTS) -> DateRange:
    """A date or a range, cut to the issues that exist in full text."""
    (first, last), latest = parse_ends(text, series), series.latest_issue()
    if first > date.today():
        raise BadArgument(f"date: {in_words(first)} is in the future. The latest issue is {latest}.")
    if last and last.year < GRANTS.first.year:
        raise BadArgument(
            f"date: {in_words(last)} is before 1976. The USPTO has full text from {GRANTS.first} on, "
            "and only scans of earlier patents."
        )
    dates = DateRange(max(first, series.first), min(last or date.max, latest), series)
    if not dates.issues():
        typed, nouns = DateRange(first, last or date.today(), series), f"{series.noun}s"
        raise BadArgument(
            f"date: no {nouns} were {series.verb} {typed}. {nouns.capitalize()} are {series.verb} on "
            f"{series.weekday}s; {nearest_issues(typed)}.{_other_series(typed)}"
        )
    return dates


def nearest_issues(dates: DateRange) -> str:
    series = dates.series
    after = max(series.issue_until(dates.last) + WEEK, series.first)
    around = (series.issue_until(dates.first - timedelta(days=1)), after)
    nearest = [str(day) for day in around if series.first <= day <= series.latest_issue()]
    return f"the nearest {'are' if len(nearest) > 1 else 'is'} {' and '.join(nearest)}"


def _other_series(dates: DateRange) -> str:
    other = APPLICATIONS if dates.series is GRANTS else GRANTS
    if dates.first >= other.first and replace(dates, series=other).issues():
        return f" For the {other.noun}s {other.verb} then, give -a documents={other.name}."
    return ""
