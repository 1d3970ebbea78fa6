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
    texts = [element.text or ""]
    for at, child in enumerate(element):
        is_a_factor = _tag(child) == "mfrac" and _is_beside_a_factor(parts, at)
        texts += [f"({parts[at]})" if is_a_factor else parts[at], child.tail or ""]
    text = " ".join(" ".join(texts).translate(_INVISIBLE).split())
    if tag == "msqrt" or (tag == "menclose" and element.get("notation") == "radical"):
        return f"√{_term(text)}"
    return text


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def _is_beside_a_factor(parts: list[str], at: int) -> bool:
    """Then a fraction needs brackets: "a/b c" could mean either of two things."""
    after = "".join(parts[at + 1 : at + 4])[:1]
    return after.isalnum() or after in ("(", "[", "{", "√", "/") or "".join(parts[:at]).endswith(("/", "÷"))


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
