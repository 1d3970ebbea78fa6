"""A rule written as XPath, for people to read. Extraction never evaluates it."""

from __future__ import annotations

import re
from functools import reduce

from usptotempl.rules.rule import Rule
from usptotempl.rules.steps import ANY, TEXT, Match, Step

_AXES = {
    "descendant": "//",
    "child": "/",
    "next": "/following-sibling::",
    "previous": "/preceding-sibling::",
    "onward": "/../",
}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")


def to_xpath(rule: Rule) -> str:
    """Selects the nodes that the rule reads. Where a run of siblings ends, and cuts, are not shown."""
    path = reduce(_extended, rule.steps, "/*")
    path = path.removeprefix("/*") if path.startswith("/*//") else path
    return path + "".join(
        f"[contains(., {_quoted(words.strip())})]" for words in rule.cut.words if not rule.join
    )


def _extended(path: str, step: Step) -> str:
    if step.axis == "parent":
        return f"{path}/.."
    if step.axis == "below":
        in_column = f"count(preceding-sibling::*) = count({path}/preceding-sibling::*)"
        return f"{path}/ancestor::table[1]//td[{in_column}]"
    position = f"[{step.position}]" if step.position > 0 else "[last()]" if step.position else ""
    return path + _AXES[step.axis] + _match(step.match) + position


def _match(match: Match) -> str:
    if match.tag in (ANY, TEXT):
        path = "node()" if match.tag == ANY else "text()" if match.label else "text()[normalize-space()]"
    else:
        path = match.tag if _NAME.fullmatch(match.tag) else f"*[name()={_quoted(match.tag)}]"
    for name, value in match.attributes:
        if name == "class" and not value:
            path += "[not(@class)]"
        elif name == "class":
            path += "".join(
                f"[contains(concat(' ', @class, ' '), {_quoted(f' {word} ')})]" for word in value.split()
            )
        elif name == "href":
            path += f"[starts-with(@href, {_quoted(value)})]"
        else:
            attribute = f"@{name}" if _NAME.fullmatch(name) else f"@*[name()={_quoted(name)}]"
            path += f"[{attribute}={_quoted(value)}]"
    if match.label:
        path += f"[starts-with(normalize-space(translate(., '\u00a0', ' ')), {_quoted(match.label)})]"
    return path


def _quoted(text: str) -> str:
    text = "".join(char if char.isprintable() else " " for char in text)
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + text.replace("'", "', \"'\", '") + "')"
