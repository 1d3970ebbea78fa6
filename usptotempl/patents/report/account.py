"""A summary as the top of the report tells it: counts that add up, and what is missing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from usptotempl.patents.extractors.learned import LearnedExtractor, Relabelled
from usptotempl.patents.extractors.review import in_words
from usptotempl.patents.report.reasons import MISSING_FILES, MISSING_PATENTS, Reasons
from usptotempl.patents.report.tally import LearnedTally
from usptotempl.patents.summary import Summary, WeekCounts
from usptotempl.templates import TemplateModel

NAMED_MISSING = 50_000


class Count(NamedTuple):
    name: str
    value: int
    kind: str = ""  # "good", "fault" or "aside": its colour in the bar


class Account:
    """`shares` add up to `total`, unless the service listed more than it counted, or a limit was set.

    `skipped` is the number of skipped files that the report names. A summary of the whole store counts none.
    """

    def __init__(self, summary: Summary, skipped: int = 0) -> None:
        self.summary = summary
        self.is_of_files = summary.source == "pages"
        self.lost_word = "failed" if self.is_of_files and not summary.weeks else "missing"
        self.missing = Reasons(MISSING_FILES if self.is_of_files else MISSING_PATENTS, NAMED_MISSING)
        for gap in summary.missing:
            self.missing.add(gap.name, gap.kind, gap.words, gap.date or gap.file)
        self.lost_weeks = [gap for gap in summary.missing if gap.is_week]
        self.lost = len(summary.missing) - len(self.lost_weeks)
        self.missing_by_week = Counter(gap.date or gap.file for gap in summary.missing)
        # A service counts a patent's certificates too. A weekly file's second copies are never expected.
        self._copies = 0 if summary.source == "bulk" else summary.duplicates
        self._skipped = max(summary.skipped, skipped)
        # Then the warnings say what the verdict rests on, and the missing cannot be counted.
        self.is_unproven = summary.expected is None and not (
            summary.proven or summary.error or self.is_of_files
        )

    @property
    def weeks(self) -> list[WeekCounts]:
        """In order of date. One that was never had has no file."""
        read = {week["date"] for week in self.summary.weeks}
        lost = [
            WeekCounts(date=day, file="", documents=0, listed=None)
            for day in {gap.date for gap in self.lost_weeks} - read
        ]
        return sorted([*self.summary.weeks, *lost], key=lambda week: week["date"] or "")

    @property
    def unaccounted(self) -> int:
        """Documents that the service counted and never named. Negative if it named more than it counted."""
        summary = self.summary
        if summary.expected is None or summary.limited or self.is_of_files:
            return 0
        return summary.expected - summary.extracted - self.lost - self._copies

    @property
    def shares(self) -> list[Count]:
        summary = self.summary
        # An alarm does not say which records it concerns, so none can be called whole.
        name, kind = ("records to check", "doubt") if summary.alarms else ("whole records", "good")
        counts = [
            Count(name, summary.extracted - summary.partial, kind),
            Count("partial", summary.partial, "doubt"),
            Count(self.lost_word, self.lost, "fault"),
        ]
        rare = [
            Count("unaccounted for", max(self.unaccounted, 0), "fault"),
            Count("duplicates", self._copies, "aside"),
            Count("skipped", self._skipped, "aside"),
        ]
        return counts + [count for count in rare if count.value]

    @property
    def total(self) -> Count:
        summary, counted = self.summary, sum(count.value for count in self.shares)
        if self.is_of_files:
            return Count("files and documents" if summary.weeks else "files", counted)
        if summary.limited or summary.expected is None:
            return Count("taken" if summary.limited else "in all", counted)
        return Count("expected", summary.expected)


class LearnedRules(NamedTuple):
    """One set of learned rules that gave records in this run."""

    name: str
    tally: LearnedTally
    fields: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    labels: tuple[tuple[str, str], ...] = ()  # new labels in a known layout, with what each heads

    @property
    def lost(self) -> list[str]:
        """What partial records lack."""
        return _named({*self.lacking, *self.tally.lost} if self.tally.partial else ())

    @property
    def made_good(self) -> list[str]:
        return _named(() if self.tally.partial else self.lacking)

    @property
    def untaught(self) -> list[str]:
        return _named(self.tally.left_empty.difference(self.lacking, self.tally.lost))

    @property
    def whole(self) -> list[str]:
        """The fields that lost nothing."""
        touched = {key.partition(".")[0] for key in (*self.lacking, *self.tally.lost)}
        return [field for field in self.fields if field not in touched]


def _named(keys: Iterable[str]) -> list[str]:
    return list(map(in_words, sorted(keys)))


def lessons(tallies: dict[str, LearnedTally], model: TemplateModel | None) -> list[LearnedRules]:
    found = []
    for name, tally in sorted(tallies.items()):
        data = model.rules.get(name, {}) if model else {}
        if data.get("kind") == "labels":
            found.append(LearnedRules(name, tally, labels=tuple(Relabelled.from_json(data).labels.items())))
        elif data.get("kind") == "patent":
            rules = LearnedExtractor.from_json(data)
            found.append(LearnedRules(name, tally, rules.fields, rules.lacking))
        else:
            found.append(LearnedRules(name, tally))
    return found
