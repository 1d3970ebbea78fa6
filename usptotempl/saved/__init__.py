"""Pages that someone saved, loose or in archives. A file that may hide a patent is read, or fails by name."""

from usptotempl.saved.file import SavedFile, has_patent_title
from usptotempl.saved.walk import named_pages, saved_files

__all__ = ["SavedFile", "has_patent_title", "named_pages", "saved_files"]
