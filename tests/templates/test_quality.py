"""The quality targets, on real pages."""

import random
import re
from statistics import mean

import pytest
from sklearn.metrics import adjusted_rand_score

from tests.data import needs_data
from tests.templates.corpora import (
    SITES,
    TWO_BLOCKS,
    WEB_SITES,
    WILD_SITES,
    ari,
    by_label,
    files,
    fit,
    labelled,
    printed_blocks,
    unknown_share,
)

pytestmark = [needs_data, pytest.mark.slow]

CORPORA = (*SITES, "swde", "books_toscrape", "patents")


def test_page_types_within_a_site():
    assert mean(ari(labelled(site)) for site in SITES) >= 0.97


def test_kinds_of_page_under_a_large_frame():
    assert ari(labelled("openehr")) >= 0.97
    assert mean(ari(labelled(site)) for site in WEB_SITES + WILD_SITES) >= 0.96


def test_25_pages_a_site():
    rng = random.Random(0)
    assert mean(ari(rng.sample(labelled(site), 25)) for site in WEB_SITES * 5) >= 0.93


def test_page_types_when_told_their_number():
    assert mean(ari(labelled(site), k=len(by_label(labelled(site)))) for site in SITES) >= 0.95


@pytest.mark.parametrize("sizes", [[10], [3, 6, 15, 40]], ids=["ten a type", "unbalanced"])
def test_page_types_in_small_samples(sizes):
    rng = random.Random(0)
    samples = [
        [
            pair
            for kind in by_label(labelled(site)).values()
            for pair in rng.sample(kind, len(kind))[: rng.choice(sizes)]
        ]
        for site in SITES * 3
    ]
    assert mean(map(ari, samples)) >= 0.87


def test_different_sites():
    assert ari(labelled("swde")) >= 0.99


def test_a_site_of_one_template_gives_one():
    for name, pages in by_label(labelled("swde") + labelled("books_toscrape")).items():
        assert len(fit(pages).templates) == 1, name


def test_mixed_patent_pages():
    pages = labelled("patents")
    model = fit(pages)
    for name in model.templates:
        kinds = {kind for (_, kind), label in zip(pages, model.labels, strict=True) if label == name}
        assert len(kinds & {"ppubs", "patft", "results"}) <= 1, name
    assert sum(template.size >= 3 for template in model.templates.values()) <= 10


@pytest.mark.parametrize("kinds", [["ppubs"], ["patft"], ["ppubs", "patft"]], ids=" and ".join)
def test_the_papers_two_blocks(kinds):
    pages = [
        (row, path)
        for (row, kind), (path, _) in zip(labelled("patents"), files("patents"), strict=True)
        if kind in kinds
    ]
    model = fit(pages)
    found = [(model.classify_row(row).blocks, printed_blocks(path.read_bytes())) for row, path in pages]
    for label in TWO_BLOCKS:
        assert mean((label in blocks) == (label in printed) for blocks, printed in found) >= 0.99, label
    for template in model.templates.values():
        assert len(template.blocks) <= 50
        # The commonest assignee and titles, which recur on dozens of pages, and any year.
        assert not [label for label in template.blocks if re.search(r"(?i)largan|lens|\d{4}", label)]


def test_new_pages_of_a_known_template_are_known():
    shares = []
    for corpus in CORPORA:
        pages = labelled(corpus)
        shares.append(unknown_share(fit(pages[::2]), pages[1::2]))
    assert max(shares) <= 0.02


def test_pages_of_a_foreign_site_are_unknown():
    for corpus in CORPORA:
        generator = corpus.split("_")[0]  # two sites made by one generator do share templates
        foreign = [pair for other in CORPORA if not other.startswith(generator) for pair in labelled(other)]
        assert unknown_share(fit(labelled(corpus)), foreign) >= 0.99, corpus


def test_a_site_crawled_in_three_parts_comes_out_nearly_as_well():
    scores = []
    for site in SITES + WEB_SITES:
        rows, truth = zip(*labelled(site), strict=True)
        model = fit([]).updated(rows[::3]).updated(rows[1::3]).updated(rows[2::3])
        scores.append(adjusted_rand_score(truth, [str(label) for label in model.labels_of(rows)]))
    assert mean(scores) >= 0.9


def test_text_mdl_tells_real_sites_apart():
    assert ari(labelled("swde", "text-mdl"), "text-mdl") >= 0.7
