"""Scrapy's exporters for `-o` and `-O`, held to the same rules as the project's own files."""

from __future__ import annotations

import codecs
import logging
import os
import re
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import Any, Self

from itemadapter import ItemAdapter
from scrapy.crawler import Crawler
from scrapy.exporters import CsvItemExporter, XmlItemExporter
from scrapy.extensions.postprocessing import PostProcessingManager
from scrapy.utils.misc import load_object
from scrapy.utils.python import is_listlike

from usptotempl.feeds.flat_cells import csv_cells
from usptotempl.feeds.schema import PLAIN, FlatTable

logger = logging.getLogger(__name__)

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Parsers disagree on the letters that a name may hold; all of them take these.
_NOT_IN_XML_NAME = re.compile(r"[^A-Za-z0-9_.\-À-ÖØ-öø-ÿΑ-ΡΣ-Ωα-ωА-я一-龥]|^(?=[0-9.\-])|^$")


class CsvExporter(CsvItemExporter):
    """The same CSV as a run's own. An item's class may give the path of its FlatTable as `flat_table`.

    For other items, the first one's fields are the columns. A feed with no item has FEED_DEFAULT_TABLE's.
    """

    def __init__(self, file: BytesIO, default_table: str | None = None, **kwargs: Any) -> None:
        self._default_table = default_table
        self._is_appending = _holds_data(file)
        encoding = codecs.lookup(kwargs.pop("encoding", None) or "utf-8").name.removesuffix("-sig")
        super().__init__(file, **{"errors": "replace", **kwargs}, encoding=encoding)
        self._headings: Mapping[str, str] | None = None  # by field
        self._left_out: set[str] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler, file: BytesIO, **kwargs: Any) -> Self:
        return cls(file, crawler.settings["FEED_DEFAULT_TABLE"], **kwargs)

    def export_item(self, item: Any) -> None:
        is_flat = isinstance(getattr(type(item), "flat_table", None), str)
        table: FlatTable | None = load_object(item.flat_table) if is_flat else None
        row = table.row_of(item) if table else ItemAdapter(item).asdict()
        columns, style = (table.columns, table.style) if table else (row, PLAIN)
        if self._headings is None:
            self._headings = self._write_header(columns)
        if not self.fields_to_export:
            self._warn_of_late_fields(columns, self._headings)
        self.csv_writer.writerow(csv_cells(row, self._headings, style))

    def finish_exporting(self) -> None:
        if self._headings is None and (self._default_table or self.fields_to_export):
            self._write_header(load_object(self._default_table).columns if self._default_table else ())
        super().finish_exporting()

    def _write_header(self, default: Iterable[str]) -> Mapping[str, str]:
        fields = self.fields_to_export or list(default)
        headings = fields if isinstance(fields, Mapping) else {name: name for name in fields}
        if not self._is_appending:
            if self.encoding == "utf-8":
                self.stream.write("\ufeff")
            if self.include_headers_line:
                self.csv_writer.writerow(csv_cells(headings, headings))
        return headings

    def _warn_of_late_fields(self, fields: Iterable[str], headings: Mapping[str, str]) -> None:
        if late := set(fields).difference(headings, self._left_out):
            self._left_out |= late
            logger.warning(
                "The CSV feed has no column for %s, which its first item lacked. Set FEED_EXPORT_FIELDS.",
                ", ".join(sorted(late)),
            )


class XmlExporter(XmlItemExporter):
    """Well-formed whatever the page held. A missing value is an empty element."""

    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        for name, value in super().get_serialized_fields(item, default_value, include_empty):
            yield _xml_name(name), _xml_value(value)


def _holds_data(file: BytesIO | PostProcessingManager) -> bool:
    try:
        if isinstance(file, PostProcessingManager):  # its position counts a header that gzip just wrote
            return os.fstat(file.file.fileno()).st_size > 0
        return file.tell() > 0
    except OSError:  # a pipe
        return False


def _xml_name(name: object) -> str:
    return _NOT_IN_XML_NAME.sub("_", str(name))


def _xml_value(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {_xml_name(name): _xml_value(part) for name, part in value.items()}
    if is_listlike(value):
        return [_xml_value(part) for part in value]
    return "" if value is None else _NOT_XML.sub(" ", str(value))
