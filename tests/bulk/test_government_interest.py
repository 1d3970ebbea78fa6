"""The statement of government interest, as applicants write it."""

import pytest

from tests.bulk.invented import aps_patent, xml4_grant
from usptotempl.patents.extractors.bulk import read_document
from usptotempl.patents.extractors.bulk.formats import APS, XML4

RIGHTS = "The Government has certain rights."


@pytest.mark.parametrize(
    ("lines", "kept"),
    [
        (["Not applicable.", "Not Applicable"], []),
        (["FEDERALLY SPONSORED RESEARCH", "Not applicable.", "MICROFICHE APPENDIX", "None."], []),
        (["Statement of government interest.", "Not applicable."], []),
        (["Government Rights.", RIGHTS], [1]),
        (["INTRODUCTION", RIGHTS], [1]),
        (["Research supported by the Navy.", RIGHTS], [0, 1]),
        (["Work with government funding.", RIGHTS], [0, 1]),
        (["Supported by NIH grant: R01"], [0]),
        (["FUNDED BY NASA"], [0]),
    ],
)
def test_only_headings_and_empty_statements_are_dropped(lines, kept):
    mark = '<?GOVINT description="Government Interest" end="{}"?>'.format
    paragraphs = "".join(f"<p>{line}</p>" for line in lines)
    opening = b'<description id="description">'
    xml = xml4_grant("11865001", "2024-01-09").replace(
        opening, opening + f"{mark('lead')}{paragraphs}{mark('tail')}".encode()
    )
    aps = aps_patent("4159541", "1979-07-03", more="GOVT\n" + "".join(f"PAR  {line}\n" for line in lines))
    for body, format_name in ((xml, XML4), (aps, APS)):
        assert read_document(body, format_name).government_interest == (
            "\n\n".join(lines[at] for at in kept) or None
        )
