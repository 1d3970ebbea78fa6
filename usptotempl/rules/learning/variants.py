"""Preparing a field's rules for markup that the examples do not show. No change may alter what they give."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from usptotempl.page.shapes import Form, form_of, trimmed_to
from usptotempl.page.words import is_prose, squeeze_all
from usptotempl.rules.cuts import Cut
from usptotempl.rules.inserts import TESTS
from usptotempl.rules.learning import marks
from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import ANY, Finder, Match, Step

Checks: TypeAlias = Sequence[tuple[Finder, list[str]]]
FEWEST_OTHERS = 3  # different texts of another form. Fewer are placeholders, such as "Ask us"
LINE_ENDS = tuple(map(Match, ("br", "hr", "button", "div", "p", "table", "ul", "ol", "dl")))


def with_precautions(
    rule: Rule, checks: Checks, pages: Sequence[Finder], *, is_list: bool, has_label: bool
) -> Rule:
    """The rule with each precaution that leaves its values on the examples as they are."""
    values = [value for _, texts in checks for value in texts]
    changes: list[dict[str, object]] = []
    if (form := form_of(values)) and _is_usual_form(form, rule, pages):
        changes.append({"form": form})
    elif rule.cut.after and rule.cut.words and not any(map(is_prose, values)):
        changes.append({"form": "phrase"})
    if not rule.kind and any(mark.nth for mark in rule.cut.marks) and not rule.cut.words:
        changes.append({"kind": "figures"})  # one of a line's parts, by its position
    if rule.json or not is_list:
        changes.append({"own_item": True})
    if not (is_list or rule.json):
        changes.append({"no_asides": True})
        is_block = not rule.join or rule.steps[-1].axis == "child"
        if any(map(is_prose, values)) and is_block and not (rule.attribute or rule.cut.marks):
            changes.append({"later_blocks": "to a heading" if has_label else "all"})
    most = None if is_list else 1
    before = [rule.read(finder, most) for finder, _ in checks]

    def if_harmless(changed: Rule) -> Rule:
        return changed if [changed.read(finder, most) for finder, _ in checks] == before else rule

    for change in changes:
        rule = if_harmless(rule._replace(**change))
    is_long = not is_list and any(map(is_prose, values))
    for sort in () if rule.json or rule.attribute else TESTS:
        if is_long or sort == "footnotes":
            rule = if_harmless(rule._replace(omits=(*rule.omits, sort)))
    return rule._replace(is_single=not is_list and all(len({*rule.read(page, 2)}) < 2 for page, _ in checks))


def _is_usual_form(form: Form, rule: Rule, pages: Sequence[Finder]) -> bool:
    """Whether it is the field's, and not just the example's: one book's title is "1984"."""
    found = {text for page in pages for text in rule.read(page, 1)}
    others = {text for text in found if not trimmed_to(form, text)}
    return len(others) < FEWEST_OTHERS or 2 * len(others) <= len(found)


def for_other_wrappers(rule: Rule, checks: Checks, judge: marks.Judge) -> Iterator[Rule]:
    """Rules that read what follows this rule's label, in whichever element it is, or in none."""
    finder, values = next(check for check in checks if check[1])
    for wider in _wider(rule):
        text = next(iter(wider._replace(cut=Cut()).read(finder, 1)), "")
        needs_label = not any(step.match.label for step in wider.steps)
        for cut, _ in marks.cuts(text, values[0], judge):
            variant = wider._replace(cut=cut)
            is_right = all(squeeze_all(variant.read(f, 1)) == squeeze_all(texts) for f, texts in checks)
            if is_right and (not needs_label or (cut.after and cut.after.text in cut.words)):
                yield variant
                break


def _wider(rule: Rule) -> Iterator[Rule]:
    steps = rule.steps
    label = next((at for at, step in enumerate(steps) if step.match.label), None)
    if label is None:
        return
    move = next((at for at in range(label + 1, len(steps)) if steps[at].axis in ("next", "below")), None)
    if move is None:
        if all(step.axis == "child" for step in steps[label + 1 :]):  # the label is its holder's own text
            holder = steps[label]._replace(match=steps[label].match._replace(label=""))
            yield rule._replace(steps=(*steps[:label], holder), join=False)
        return
    step = steps[move]
    if move < len(steps) - 1:
        yield rule._replace(steps=steps[: move + 1], join=False)
    next_label = tuple(stop for stop in step.until if stop not in (*LINE_ENDS, Match("a")))
    if step.axis == "next" and next_label and (step.position == 1 or step.match.tag == ANY):
        run = Step("next", until=(*next_label, *LINE_ENDS))
        yield rule._replace(steps=(*steps[:move], run), join=True)
