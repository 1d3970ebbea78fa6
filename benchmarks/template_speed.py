"""CPU time of `dom_features` and `classify`, each with its parse, against a bare `lxml.etree.HTML`."""

from __future__ import annotations

from lxml import etree

from benchmarks.extract import FOLDERS, pages_in
from benchmarks.turns import least_seconds
from usptotempl.page import Page
from usptotempl.templates import TemplateModel, dom_features


def read_elements(html: bytes) -> None:
    """The least that a walk in Python costs: it reads what `classify` must, and does nothing with it."""
    for element in Page(html).root.iter():
        if element.tag != "br":
            _ = element.text, element.get(b"class")


def main() -> None:
    pages = [page for folder in FOLDERS for page in pages_in(folder)]
    model = TemplateModel.fit(pages)
    contenders = {"etree.HTML": etree.HTML, "dom_features": dom_features, "classify": model.classify}
    contenders["read_elements"] = read_elements
    seconds = {name: sum(times) for name, times in least_seconds(contenders, pages).items()}
    print(f"| On {len(pages)} pages | ms a page | Ratio |\n|---|---|---|")
    for name, total in seconds.items():
        each, ratio = 1000 * total / len(pages), total / seconds["etree.HTML"]
        print(f"| `{name}` | {each:.2f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
