"""What a site may do to its pages. Each redesign takes a page's tree and changes it in place."""

from __future__ import annotations

import random
import re
from hashlib import sha256

from lxml import etree

from usptotempl.page import Page
from usptotempl.page.open_divs import with_divs_closed

LABEL = re.compile(r"\s*[^\W\d][^:\d]{1,30}:")
BLOCKS = {
    "div",
    "p",
    "section",
    "article",
    "aside",
    "table",
    "tr",
    "ul",
    "ol",
    "dl",
    "header",
    "footer",
    "nav",
}
TABLE_TAGS = ("table", "thead", "tbody", "tr", "th", "td", "dl", "dt", "dd")


def tree(body: bytes) -> etree._Element:
    return with_divs_closed(Page(body)).root


def written(root: etree._Element) -> bytes:
    for meta in root.xpath("//meta[@charset or @http-equiv]"):
        meta.getparent().remove(meta)
    return etree.tostring(root, method="html", encoding="ascii", doctype="<!DOCTYPE html>")


def scrambled(word: str) -> str:
    return "".join(chr(97 + byte % 26) for byte in sha256(word.encode()).digest()[:7])


def unchanged(root, data):
    pass


def renamed_classes(root, data):
    """Every class and id, but for a word that is itself a value."""
    for element in root.iter():
        for key in ("class", "id"):
            if words := element.get(key, "").split():
                element.set(key, " ".join(word if word in data else scrambled(word) for word in words))


def renamed_labels(root, data):
    """Every text before a colon, and every heading of a row or a section, becomes an unrelated word."""
    for element in root.find("body").iter():
        if element.tag in ("script", "style"):
            continue
        for part in ("text", "tail"):
            text = getattr(element, part) or ""
            plain = " ".join(text.split())
            if not plain or any(plain in value for value in data):
                continue
            if label := LABEL.match(text):
                setattr(element, part, f" {scrambled(label[0].strip()).title()}:{text[label.end() :]}")
            elif part == "text" and element.tag in ("th", "dt", "h2", "h3", "h4", "label", "strong", "b"):
                element.text = text if any(value in plain for value in data) else scrambled(plain).title()


def reordered_blocks(root, data):
    """Sibling blocks and table rows come in reverse. A heading stays with what follows it."""
    for parent in list(root.find("body").iter()):
        groups, is_open = [], False
        for child in parent:
            if not groups or (not is_open and (child.tag in BLOCKS or re.fullmatch(r"h\d", child.tag))):
                groups.append([])
            groups[-1].append(child)
            is_open = bool(re.fullmatch(r"h[2-6]", child.tag))
        prose = sum(child.tag == "p" and not child.get("class") for child in parent) > 1
        text = "".join("".join(parent.itertext()).split())
        if not prose and not any(len(value) > 80 and "".join(value.split()) == text for value in data):
            parent[:] = [child for group in reversed(groups) for child in group]


def tables_to_divs(root, data):
    """Lists too, since most of these sites have no table."""
    for element in list(root.iter(*TABLE_TAGS, "ul", "ol", "li")):
        element.set("class", f"{element.get('class', '')} {scrambled(element.tag)}".strip())
        element.tag = "div"


def built_anew(root, data):
    """Another frame, other tags, classes, labels and order, and further wrappers. Only the content stays."""
    reordered_blocks(root, data)
    renamed_labels(root, data)
    body = root.find("body")
    for element in list(body.iterdescendants()):
        kind = scrambled(f"{element.tag} {' '.join(element.get('class', '').split()[:1])}")
        kept = [word for word in element.get("class", "").split() if word in data]
        for key in ("id", "class", "itemprop", "role", "style"):
            element.attrib.pop(key, None)
        if element.tag in ("script", "style", "a", "img", "br", "svg", "path"):
            continue
        is_block = element.tag in {*BLOCKS, *TABLE_TAGS, "li", "main"} or re.fullmatch(r"h\d", element.tag)
        element.tag = ("section", "div")[ord(kind[0]) % 2] if is_block else "span"
        element.set("class", " ".join([kind, *kept]))
        if is_block and ord(kind[1]) % 3 == 0:
            inner = etree.Element("div", {"class": kind[::-1]})
            inner.text, element.text = element.text, None
            inner.extend(list(element))
            element.append(inner)
    app = etree.fromstring(
        '<div id="app"><nav><a href="/">Start</a><a href="/help">Help</a></nav><main/></div>'
    )
    app[1].extend(list(body))
    body.attrib.clear()
    body.append(app)


REDESIGNS = (unchanged, renamed_classes, renamed_labels, reordered_blocks, tables_to_divs, built_anew)


def with_a_value_changed(root, values: dict, chance: random.Random) -> dict:
    """Change one value wherever the page holds it, and give the new values."""
    texts = [name for name, value in values.items() if isinstance(value, str) and len(value) > 4]
    for name in chance.sample(texts, len(texts)):
        old = values[name]
        if digits := list(re.finditer(r"\d", old)):
            at = digits[-1].start()
            new = f"{old[:at]}{(int(old[at]) + 1) % 10}{old[at + 1 :]}"
        else:
            new = f"{old[0]}ew{old[1:]}"
        others = repr([value for key, value in values.items() if key != name])
        if old not in others and _replaced(root, old, new):
            return values | {name: new}
    return values


def _replaced(root, old: str, new: str) -> bool:
    """Only a value that is nowhere split by markup, or the page would contradict itself."""
    if "".join(root.itertext()).count(old) != sum(text.count(old) for text in root.itertext()):
        return False
    if not any(old in text for text in root.xpath("//body//text()[not(parent::script)] | //@*")):
        return False
    for element in root.iter():
        for part in ("text", "tail"):
            if old in (text := getattr(element, part) or ""):
                setattr(element, part, text.replace(old, new))
        for key, text in element.items():
            if old in text:
                element.set(key, text.replace(old, new))
    return True
