"""The pages of one layout, ready for `FieldLearner` to learn one field after another on them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from usptotempl.page import Html, Page, PageRefused
from usptotempl.page.sampling import RandomSample
from usptotempl.page.transcript import Transcript, seen_transcript
from usptotempl.rules.grid import refuse_huge_tables
from usptotempl.rules.layout import NO_LAYOUT, Layout, of_same_layout
from usptotempl.rules.learning.proposals import Proposer
from usptotempl.rules.learning.text_judge import TextJudge
from usptotempl.rules.learning.weighing import Assumptions, RuleChooser
from usptotempl.rules.rule import Field
from usptotempl.rules.ruleset import RecordRules, Rules
from usptotempl.rules.steps import Finder
from usptotempl.rules.value_types import is_filled

MOST_UNLABELLED = 30  # pages


class Learner:
    def __init__(self, examples: Sequence[tuple[Page, Sequence[str]]], unlabelled: Sequence[Page]) -> None:
        """Each example comes with the texts on it that are known to be data, and so are no labels."""
        shown = [page for page, _ in examples]
        self.pages = shown + of_same_layout(shown, unlabelled)
        self.of_other_layouts = [page for page in unlabelled if page not in self.pages]
        self.finders = [Finder(page.root) for page in self.pages]
        self.wordings = [
            TextJudge([other for other in self.pages if other.body != page.body], data)
            for page, data in examples
        ]

    def proposer(self, name: str, number: int, *, as_seen: bool, alone: bool = False) -> Proposer:
        """With `alone`, it tells labels from data without the other pages."""
        transcript = self.pages[number].derive(seen_transcript if as_seen else Transcript)
        wording = self.wordings[number]
        return Proposer(name, transcript, self.finders[number], wording.alone() if alone else wording)

    def chooser(
        self, name: str, values: Mapping[int, list[str]], is_list: bool, assumptions: Assumptions
    ) -> RuleChooser:
        checks = [(self.finders[number], texts) for number, texts in values.items()]
        others = [finder for number, finder in enumerate(self.finders) if number not in values]
        return RuleChooser(name, checks, others, is_list, assumptions)

    def rules(self, fields: dict[str, Field], listings: Mapping[str, RecordRules] | None = None) -> Rules:
        rules = Rules(fields, NO_LAYOUT, dict(listings or {}))
        found = list(map(rules.read, self.finders))
        fills = {
            name: sum(is_filled(values[name]) and values[name] is not True for values in found)
            for name in fields
        }
        usual = [name for name, fill in fills.items() if fill and fill >= 0.8 * max(fills.values())]
        return rules._replace(layout=Layout.of(self.pages, usual))


def sample_pages(pages: Iterable[Html], besides: Sequence[Page]) -> list[Page]:
    """An even sample in one pass. Only the chosen pages are kept and parsed."""
    chosen: RandomSample[Html] = RandomSample(MOST_UNLABELLED)
    for html in pages:
        chosen.add(html)
    usable, bodies = [], {page.body for page in besides}
    for page in map(Page.of, chosen.in_order()):
        with suppress(PageRefused):
            if page.body not in bodies and len(page.root):
                refuse_huge_tables(page.root)
                bodies.add(page.body)
                usable.append(page)
    return usable
