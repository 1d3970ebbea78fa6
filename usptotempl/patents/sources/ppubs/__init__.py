"""Patent Public Search, the USPTO's live service."""

from usptotempl.patents.sources.ppubs.client import LIVE_URL, Ppubs

__all__ = ["LIVE_URL", "Ppubs"]
