"""The alarm: what has changed about one kind of page in one crawl."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass
class Alarm:
    """Each of the mappings goes from a field's name to the number of pages affected."""

    template: str  # its name, or else its id
    url: str  # of one affected page
    moved: int = 0  # pages that have a new layout, and that are taken again after a repair
    untaken: int = 0  # pages that it no longer takes
    repaired: dict[str, int] = field(default_factory=dict)
    lost: dict[str, int] = field(default_factory=dict)  # null where it used to be filled
    changed: dict[str, int] = field(default_factory=dict)  # filled, but not as it used to be
    disputed: dict[str, int] = field(default_factory=dict)  # those of `lost` whose witnesses disagree
    passed_over: dict[str, int] = field(default_factory=dict)  # and those that only lack some records
    strays: int = 0  # those of `untaken` that it never took, but that look like its own
    mistaken: int = 0  # pages that it took before the crawl had shown them to be of another kind
    missed: int = 0  # and those that it left before they were shown to be its own

    @property
    def is_repaired(self) -> bool:
        """Whether nothing is left for a person to do."""
        return not (self.untaken or self.lost or self.changed or self.mistaken or self.missed)

    @property
    def pages(self) -> int:
        fields = (*self.repaired.values(), *self.lost.values(), *self.changed.values())
        return max(self.moved, self.untaken, self.mistaken + self.missed, *fields)

    def __str__(self) -> str:
        has_changed = self.pages > self.mistaken + self.missed
        state = "have changed" if has_changed else "were not all told from others"
        parts = [f"The pages of template {self.template} {state}."]
        if self.mistaken or self.missed:
            parts.append(
                f"Before it had seen enough of the site, it took {_pages(self.mistaken)} of another kind "
                f"and left {self.missed:,} of its own. Crawl again."
            )
        if self.untaken:
            parts.append(f"It no longer takes {_pages(self.untaken)}.")
        if self.strays:
            parts.append(
                f"By URL or fields, {self.strays:,} of those look like its own: teach one of them under this "
                "name or another, or say with `learn --url` which URLs are its own."
            )
        if self.moved:
            parts.append(f"It follows {_pages(self.moved)} into a new layout.")
        headings = {
            "Repaired": self.repaired,
            "Now null": {
                name: n - own for name, n in self.lost.items() if n > (own := self.passed_over.get(name, 0))
            },
            "Some records are in a markup that it cannot read": self.passed_over,
            "Unlike its earlier values": self.changed,
        }
        for heading, fields in headings.items():
            if fields:
                parts.append(
                    f"{heading}: {', '.join(f'{name} ({_pages(n)})' for name, n in fields.items())}."
                )
        if self.disputed:
            parts.append(
                f"The pages have two candidates for {' and '.join(self.disputed)}, the value that they gave "
                "before and another, and do not say which is right."
            )
        return " ".join([*parts, f"For example: {self.url}"])


def _pages(count: int) -> str:
    return f"{count:,} page{'' if count == 1 else 's'}"
