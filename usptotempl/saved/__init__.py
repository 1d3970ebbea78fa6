"""Pages that someone saved, loose or in archives. A file that may hide one is read, or fails by name."""

from usptotempl.saved.file import FileOrigin, Recogniser, SavedFile
from usptotempl.saved.walk import named_pages, saved_files

__all__ = ["FileOrigin", "Recogniser", "SavedFile", "named_pages", "saved_files"]
