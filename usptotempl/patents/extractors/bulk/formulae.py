"""MathML as one line of text that means the same. Indices are spelled as in the running text."""

from __future__ import annotations

import re

from usptotempl.page import Element

# Signs that only say that two things are multiplied, applied or listed.
_INVISIBLE = dict.fromkeys(map(ord, "\u2061\u2062\u2063\u200b"))
_ONE_TERM = re.compile(r"\d+(?:\.\d+)?|[^\W\d]+|\S")
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_SCRIPTS = {
    "msub": [".sub."],
    "msup": [".sup."],
    "msubsup": [".sub.", ".sup."],
    "munder": [".sub."],
    "mover": [".sup."],
    "munderover": [".sub.", ".sup."],
}
_WRAPPERS = ("mrow", "mstyle", "mpadded")
_AFTER_A_FACTOR = set("([{√/∑∏∫∮∂∇!")
_MATRIX_BRACKETS = set("([{|‖\uf603\uf605")
_UNSEEN = ("mphantom", "annotation", "annotation-xml")


def flat_formula(element: Element) -> str:
    """
    >>> from lxml.etree import XML
    >>> flat_formula(XML("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><msqrt>3</msqrt></mfrac>"))
    '(a + 1)/(√3)'
    """
    if not (tag := _tag(element)) or tag in _UNSEEN:
        return ""
    parts = list(map(flat_formula, element))
    if tag in _SCRIPTS and len(parts) == len(_SCRIPTS[tag]) + 1:
        return _term(parts[0]) + _scripts(_SCRIPTS[tag], parts[1:])
    if tag == "mmultiscripts" and parts:
        tags = list(map(_tag, element))
        at = tags.index("mprescripts") if "mprescripts" in tags else len(parts)
        marks = [".sub.", ".sup."] * len(parts)
        return f"{_scripts(marks, parts[at + 1 :])} {_term(parts[0])}{_scripts(marks, parts[1:at])}".lstrip()
    if tag == "mfrac" and len(parts) == 2:
        has_bar = not re.fullmatch(r"0[a-z]*", element.get("linethickness", ""))
        return ("/" if has_bar else " over ").join(map(_term, parts))
    if tag == "mroot" and len(parts) == 2:
        return f"{_term(parts[0])}.sup.(1/{_term(parts[1])})"
    if tag == "mfenced":
        between = f"{element.get('separators', ',').strip()[:1]} "
        return element.get("open", "(") + between.join(parts) + element.get("close", ")")
    if tag == "mtable":
        return "; ".join(filter(None, parts))
    if tag == "mtr" and _is_in_a_matrix(element):  # or the cells 1 and -2 would read as a difference
        return ", ".join(filter(None, parts))
    texts = [element.text or ""]
    for at, child in enumerate(element):
        is_a_factor = _is_a_fraction(child) and _is_beside_a_factor(parts, at)
        texts += [f"({parts[at]})" if is_a_factor else parts[at], child.tail or ""]
    text = " ".join(" ".join(texts).translate(_INVISIBLE).split())
    if tag == "msqrt" or (tag == "menclose" and element.get("notation") == "radical"):
        return f"√{_term(text)}"
    if tag == "menclose" and element.get("notation") == "top":  # a bar, which `mover` gives in this way
        return f"{_term(text)}.sup._"
    return text


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def _is_beside_a_factor(parts: list[str], at: int) -> bool:
    """Then a fraction needs brackets: "a/b c" could mean either of two things."""
    after = "".join(parts[at + 1 :])[:1]
    return after.isalnum() or after in _AFTER_A_FACTOR or "".join(parts[:at]).endswith(("/", "÷"))


def _is_a_fraction(element: Element) -> bool:
    while _tag(element) in _WRAPPERS and len(element) == 1:
        element = element[0]
    return _tag(element) == "mfrac"


def _is_in_a_matrix(row: Element) -> bool:
    """A table in brackets. Any other only lays out the lines of a formula."""
    table = row.getparent()
    while table is not None and (parent := table.getparent()) is not None:
        if _tag(parent) == "mfenced":
            return True
        if len(parent) > 1 or _tag(parent) not in _WRAPPERS:
            before = table.getprevious()
            return before is not None and (before.text or "").strip() in _MATRIX_BRACKETS
        table = parent
    return False


def _scripts(marks: list[str], parts: list[str]) -> str:
    return "".join(mark + _term(part) for mark, part in zip(marks, parts, strict=False) if part)


def _term(text: str) -> str:
    """In brackets, unless it is plain where it starts and ends."""
    return text if not text or _ONE_TERM.fullmatch(text) or _is_bracketed(text) else f"({text})"


def _is_bracketed(text: str) -> bool:
    """True of "(a + b)", and not of "(a) + (b)"."""
    if (closing := _BRACKETS.get(text[0])) is None:
        return False
    depth = 0
    for at, sign in enumerate(text, 1):
        depth += (sign == text[0]) - (sign == closing)
        if not depth:
            return at == len(text)
    return False
