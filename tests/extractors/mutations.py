"""Random changes to a page, and the verdict on the record that it then gives.

Nothing here knows the extractors' labels: what to change is told from the markup alone.
"""

import re
from collections import Counter
from datetime import date

from lxml import etree

from tests.data import DATA
from usptotempl import extract
from usptotempl.demo import SampleCatalogue, render_page
from usptotempl.page import Page, parse
from usptotempl.patents.extractors.escaping import fix_escaping
from usptotempl.patents.record import CONTENT_KEYS, NotAPatentPage, is_partial

BLOCKS = ("section", "article", "p", "div", "table", "tr", "center", "h2", "h3", "h4", "dl", "ul", "details")
LABELS = ("h2", "h3", "h4", "th", "dt", "em", "i", "b", "p", "span", "caption", "summary", "figcaption")
NEW_WORDS = ("IPC", "Details", "Further data:", "Background", "Owned by:", "Part B", "Représentant :")
GATEWAYS = (
    "",
    "<html><head><title>502 Bad Gateway</title></head><body><h1>502 Bad Gateway</h1><hr>nginx</body></html>",
    "<!DOCTYPE html>\n<HTML><BODY><section><p>The upstream server went away.</p></section></BODY></HTML>\n",
)
FRAMES = (
    "<div><h2>Notice:</h2><p>An official website of the United States government.</p></div>",
    "<nav><a href='#c'>Claims</a> <a href='#d'>Description</a> <button>Show all</button></nav>",
    "<ul><li><a href='/'>Home</a></li><li><a href='#a'>Abstract</a></li><li>Help</li></ul>",
    "<footer><h3>Contact</h3><p>1. Call 800-555-0100.</p></footer>",
    "<p>Last updated March 3, 2026</p>",
)


def text_of(element):
    return " ".join("".join(element.itertext()).split())


def _tree(html):
    return parse(fix_escaping(html) if "Text View" in html else html)


def _html(root):
    return etree.tostring(root, method="html", encoding="unicode")


def _blocks(root):
    return [block for block in root.find("body").iterdescendants(*BLOCKS) if text_of(block)]


def _detach(element):
    """Take the element out, and leave the text that follows it."""
    before, parent = element.getprevious(), element.getparent()
    if before is None:
        parent.text = (parent.text or "") + (element.tail or "")
    else:
        before.tail = (before.tail or "") + (element.tail or "")
    element.tail = None
    parent.remove(element)


def rename(html, chance):
    """A heading, or a few words that end in a colon."""
    root = _tree(html)
    labels = [
        element
        for element in root.iter(*LABELS)
        if not len(element) and re.fullmatch(r"[A-Z][^\d;]{2,40}", text := text_of(element))
        if text.endswith(":")
        or element.tag in ("h3", "h4", "th", "dt", "caption", "summary")
        or next(element.iterancestors("center"), None) is not None
    ]
    if labels:
        chance.choice(labels).text = chance.choice(NEW_WORDS) + " "
    return _html(root)


def move(html, chance):
    """A block goes before another child of its parent."""
    root = _tree(html)
    block = chance.choice(_blocks(root))
    target = chance.choice([each for each in block.getparent() if each.tag in BLOCKS])
    if target is not block:
        _detach(block)
        target.addprevious(block)
    return _html(root)


def wrap(html, chance):
    root = _tree(html)
    block = chance.choice([block for block in _blocks(root) if block.tag != "tr"])
    wrapper = etree.Element("div", {"class": "card"})
    block.addprevious(wrapper)
    wrapper.tail, block.tail = block.tail, None
    wrapper.append(block)
    return _html(root)


def drop(html, chance):
    root = _tree(html)
    _detach(chance.choice(_blocks(root)))
    return _html(root)


def insert(html, chance):
    """A new labelled block, beside one of the page's."""
    root = _tree(html)
    block = etree.HTML("<div><h3>Legal status</h3><p>Expired for want of fees</p></div>")[0][0]
    chance.choice([block for block in _blocks(root) if block.tag != "tr"]).addprevious(block)
    return _html(root)


def cut(html, chance):
    return html[: chance.randrange(len(html.rstrip()))] + chance.choice(GATEWAYS)


def frame(html, chance):
    """A banner, menu or footer at the start or the end of the body."""
    root = _tree(html)
    body = root.find("body")
    body.insert(chance.choice([0, len(body)]), etree.HTML(chance.choice(FRAMES))[0][0])
    return _html(root)


CHANGES = (rename, move, wrap, drop, insert, cut, frame)


def _leaves(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for each in value for leaf in _leaves(each)]
    return [line for line in value.split("\n") if line] if isinstance(value, str) else []


def _letters(text):
    return re.sub(r"\W", "", text)


def _follows_the_page(before, after, html, changed):
    """Whether the record differs only as its page does: in order, or by values that the page has lost."""
    old_text, new_text = (_letters("".join(_tree(each).itertext())) for each in (html, changed))
    has_lost = len(new_text) < len(old_text)
    for key in CONTENT_KEYS:
        old, new = (Counter(_leaves(getattr(record, key))) for record in (before, after))
        if key in ("related_applications", "pct", "uspc") and has_lost:
            continue  # each is put together from two blocks, so one's loss changes what the other gives
        lost = list(map(_letters, old - new))
        # Codes and dates are respelt, so a short value that is not found shows nothing.
        is_still_there = any(
            len(text) > 8 and 0 < old_text.count(text) <= new_text.count(text) for text in lost
        )
        if new - old or (lost and not has_lost) or is_still_there:
            return False
    return True


def verdict(read, html, before, change, chance):
    """One of "right", "marked", "silent" and "false alarm", and the changed page. A refusal is a mark."""
    changed = change(html, chance)
    try:
        after = read(Page.of(changed))
    except NotAPatentPage:
        after = None
    is_same = after and all(getattr(before, key) == getattr(after, key) for key in CONTENT_KEYS)
    if after is None or is_partial(after):
        return "false alarm" if change is frame or (change is wrap and is_same) else "marked", changed
    is_right = is_same or (change in (move, drop) and _follows_the_page(before, after, html, changed))
    return "right" if is_right else "silent", changed


def outcomes(pages, rounds, chance, read=extract):
    """How often each change led to each verdict. A round tries every change on one whole page."""
    records = {html: read(Page.of(html)) for html in pages}
    whole = [html for html in pages if not is_partial(records[html])]
    found = Counter()
    for at in range(rounds if whole else 0):
        html = whole[at % len(whole)]
        for change in CHANGES:
            found[change.__name__, verdict(read, html, records[html], change, chance)[0]] += 1
    return found


def demo_pages(count, redesign=None):
    """As many in the old skeleton as in the new one."""
    catalogue = SampleCatalogue(per_week=count // 2)
    days = (date(1979, 7, 10), date(2015, 7, 7))
    return [render_page(patent, redesign) for day in days for patent in catalogue.issued_on(day)]


def real_pages(folder):
    return [Page(path.read_bytes()).text for path in sorted((DATA / folder).iterdir())]
