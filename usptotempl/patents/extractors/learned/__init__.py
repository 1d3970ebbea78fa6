"""Self-repair: an extractor for a new layout, taught by the records of a few of its pages."""

from usptotempl.patents.extractors.learned.extractor import LearnedExtractor
from usptotempl.patents.extractors.learned.relabelling import Relabelled
from usptotempl.patents.extractors.learned.teaching import teach

__all__ = ["LearnedExtractor", "Relabelled", "teach"]
