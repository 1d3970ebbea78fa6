import numpy as np
import pytest

from tests.data import needs_data
from tests.templates.corpora import labelled
from tests.templates.invented import article, listing, product, rows
from usptotempl.common.errors import BadArgument
from usptotempl.page import Page
from usptotempl.templates import TemplateModel, rivals
from usptotempl.templates.placing import distinct

FOUR_PAGES = [
    "<html><body><h1>Tech</h1><br></body></html>",
    "<html><body><h1>World</h1><br>List</body></html>",
    "<html><body><h1>Local</h1><br>List</body></html>",
    "<html><body>List</body></html>",
]


def test_text_mdl_on_four_pages_worked_by_hand():
    essential, path_count = rivals._essential_paths([rivals.paths(Page.of(html)) for html in FOUR_PAGES])
    assert ([len(paths) for paths in essential], path_count) == ([4, 5, 5, 2], 8)
    # Four singletons, then the middle two merged, then the first three; 8 bits say which cluster is whose.
    bits = rivals._bits(np.array([[16, 11, 7], [0, 0, 0], [0, 0, 1]]), 32) + 8
    assert bits == pytest.approx([40, 37.71, 38.67], abs=0.005)
    first, second, third, fourth = TemplateModel.fit(FOUR_PAGES, "text-mdl").labels
    assert second == third
    assert len({first, second, fourth}) == 3


def recounted(essential, path_count):
    """TEXT-MDL by its definition: price every possible merge from scratch."""

    def price(clusters):
        counts = np.zeros(3)
        for cluster in clusters:
            support = np.unique(np.concatenate([essential[page] for page in cluster]), return_counts=True)[1]
            kept = 2 * support > len(cluster)
            counts += kept.sum(), support[~kept].sum(), (len(cluster) - support[kept]).sum()
        return rivals._bits(counts, path_count * len(essential))

    clusters = [[page] for page in range(len(essential))]
    while True:
        merges = [
            sorted([sorted(one + other)] + [rest for rest in clusters if rest not in (one, other)])
            for index, one in enumerate(clusters)
            for other in clusters[index + 1 :]
        ]
        best = min(merges, key=price, default=clusters)
        if price(best) >= price(clusters):
            return clusters
        clusters = best


@pytest.mark.parametrize("seed", range(5))
def test_text_mdls_bookkeeping_agrees_with_its_definition(seed):
    rng = np.random.default_rng(seed)
    layouts = rng.random((3, 300)) < 0.2
    essential = [(layouts[rng.integers(3)] ^ (rng.random(300) < 0.06)).nonzero()[0] for _ in range(14)]
    found = rivals._merge_exactly(essential, 300, None)
    assert [(found == each).nonzero()[0].tolist() for each in np.unique(found)] == recounted(essential, 300)


@pytest.mark.parametrize("method", ["text-mdl", "minhash-jaccard", "minhash-dice"])
def test_a_rival_tells_sites_apart(method):
    labels = TemplateModel.fit([layout(n) for layout in (product, article) for n in range(12)], method).labels
    assert not set(labels[:12]) & set(labels[12:])
    assert len(set(labels[12:])) == 1


def test_a_rival_refuses_more_pages_than_it_can_compare():
    with pytest.raises(BadArgument, match="at most 1,000"):
        TemplateModel.fit(map(listing, range(10**9)), "text-mdl")
    [row] = rows(listing, 1, "minhash-dice")
    with pytest.raises(BadArgument, match="at most 5,000"):
        TemplateModel.fit_rows([row._replace(key=key) for key in range(5001)], "minhash-dice")


@needs_data
@pytest.mark.parametrize("method", ["text-mdl", "minhash-jaccard"])
def test_a_rivals_labels_are_its_own_clusters(method, tmp_path):
    # Many of this site's pages are nearer, by our distance, to another cluster than their own.
    pages = distinct([row for row, _ in labelled("javadoc_jsoup", "text-mdl")])
    essential, path_count = rivals._essential_paths([row.signature for row in pages])
    if method == "text-mdl":
        own = rivals._merge_exactly(essential, path_count, None)
    else:
        own = rivals._merge_by_estimate(essential, None, rivals.jaccard)
    model = TemplateModel.fit_rows(pages, method)
    assert len(set(zip(own, model.labels, strict=True))) == len(set(own)) == len(model.templates)
    model.save(tmp_path / "model.json")
    assert TemplateModel.load(tmp_path / "model.json").labels_of(pages) == model.labels
