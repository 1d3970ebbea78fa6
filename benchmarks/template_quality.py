"""How well `structure` finds the true templates, and how much that owes to its one threshold."""

from __future__ import annotations

import random
from statistics import mean
from unittest.mock import patch

from sklearn.metrics import adjusted_rand_score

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
from usptotempl.templates import Row, TemplateModel, merging

THRESHOLDS = (0.030, 0.034, 0.038, 0.042, 0.046, 0.050, 0.054, 0.060)
DRAWS = 5
FEW, DRAWS_OF_FEW = 25, 20


def scores_at(threshold: float) -> dict[str, float]:
    with patch.object(merging, "SEPARATION", threshold):
        return {site: ari(labelled(site)) for site in SITES + WEB_SITES + WILD_SITES}


def few_pages(pages: list[tuple[Row, str]]) -> float:
    rng = random.Random(0)
    return mean(ari(rng.sample(pages, FEW)) for _ in range(DRAWS_OF_FEW))


def measure(site: str, sweep: list[dict[str, float]]) -> dict[str, float]:
    pages, rng = labelled(site), random.Random(0)
    kinds = list(by_label(pages).values())

    def sampled(sizes: list[int]) -> float:
        draws = (
            [page for kind in kinds for page in rng.sample(kind, min(len(kind), rng.choice(sizes)))]
            for _ in range(DRAWS)
        )
        return mean(map(ari, draws))

    return {
        "True types": len(kinds),
        "Found": len(fit(pages).templates),
        "ARI": ari(pages),
        "Threshold from the other sites": max(sweep, key=lambda at: sum(at.values()) - at[site])[site],
        "Told k": ari(pages, k=len(kinds)),
        f"{FEW} pages": few_pages(pages),
        "3 to 40 a type": sampled([3, 6, 15, 40]),
        "A type alone stays whole": mean(len(fit(kind).templates) == 1 for kind in kinds),
        "New pages unknown": unknown_share(fit(pages[::2]), pages[1::2]),
        "SWDE pages unknown": unknown_share(fit(pages), labelled("swde")),
    }


def two_blocks() -> None:
    """The paper reads its clusters as the pages with and without two blocks. Do they agree?"""
    pages = [path.read_bytes() for path, _ in files("patents") if path.parent.name == "grants"]
    truth = [str(printed_blocks(html)) for html in pages]
    structure = TemplateModel.fit(pages)
    named = [str(sorted(structure.classify(html).blocks.intersection(TWO_BLOCKS))) for html in pages]
    clusters = TemplateModel.fit(pages, "paper").labels
    print(f"ARI with {' and '.join(TWO_BLOCKS)}, on {len(pages)} PatFT grants:")
    print(f"  the paper's five clusters {adjusted_rand_score(truth, clusters):.2f}")
    print(f"  the blocks that structure finds {adjusted_rand_score(truth, named):.2f}")


def print_table(lines: dict[str, dict[str, float]]) -> None:
    columns = list(next(iter(lines.values())))
    means = {column: mean(line[column] for line in lines.values()) for column in columns}
    print(f"| Site | {' | '.join(columns)} |\n|{'---|' * (1 + len(columns))}")
    for site, line in (lines | {"Mean": means}).items():
        print(f"| {site} | {' | '.join(f'{round(value, 3):g}' for value in line.values())} |")
    print()


def main() -> None:
    sweep = [scores_at(threshold) for threshold in THRESHOLDS]
    for corpus in (WEB_SITES + WILD_SITES, SITES):
        print_table({site: measure(site, sweep) for site in corpus})
    print(f"| Threshold | {' | '.join(map(str, THRESHOLDS))} |\n|{'---|' * (1 + len(THRESHOLDS))}")
    print(f"| Mean ARI | {' | '.join(f'{mean(at.values()):.3f}' for at in sweep)} |")
    sizes = [template.size for template in fit(labelled("patents")).templates.values()]
    print(
        f"\nARI across the SWDE sites: {ari(labelled('swde')):.3f}\nSizes on the mixed patent pages: {sizes}"
    )
    two_blocks()


if __name__ == "__main__":
    main()
