"""The readers on invented documents: every type in every format, and the traps of each format."""

import socket
import subprocess
import sys
from functools import partial
from unittest.mock import ANY

import pytest

from tests.bulk import invented
from tests.bulk.invented import aps_patent, pap_application, st32_grant, xml4_application, xml4_grant
from tests.extractors.samples import party, rows
from usptotempl.patents.extractors.bulk import format_of, read_document
from usptotempl.patents.record import NotAPatentPage, is_partial, misprints

sgml_grant = partial(st32_grant, sgml=True)
GRANTS = [aps_patent, st32_grant, sgml_grant, xml4_grant]
DAY = "2001-07-03"
TYPES = {
    "4159541": "utility",
    "D252199": "design",
    "PP4435": "plant",
    "RE30040": "reissue",
    "H1234": "statutory invention registration",
    "T984001": "defensive publication",
}


def read(body, *replacements, front=False):
    """The record of a document, with each old text replaced by the new one that follows it."""
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old.encode() in body, old
        body = body.replace(old.encode(), new.encode())
    return read_document(body, format_of(body), front=front)


def aps(*replacements, date="1979-07-03", more=""):
    return read(aps_patent("4159541", date, more=more), *replacements)


@pytest.mark.parametrize("build", GRANTS)
@pytest.mark.parametrize("number", TYPES)
def test_every_type_in_every_format(build, number):
    patent = read(build(number, DAY))
    assert (patent.number, patent.type, patent.issue_date, patent.warnings) == (
        number,
        TYPES[number],
        DAY,
        [],
    )
    assert patent.title == invented.TITLE
    assert patent.inventors == [party(invented.INVENTOR, "Troy", "NY", "US")]
    assert patent.assignees == [party(invented.ASSIGNEE, "Osaka", None, "JP") | {"type": ANY}]
    printed = [claim.removeprefix(f"{place}. ") for place, claim in enumerate(invented.claims_of(number), 1)]
    assert [claim["text"] for claim in patent.claims] == printed
    assert patent.description == invented.DESCRIPTION or number.startswith("T")


@pytest.mark.parametrize("build", [pap_application, xml4_application])
def test_an_application_numbers_its_paragraphs(build):
    patent = read(build("20040000001", "2004-01-01"))
    assert (patent.publication_date, patent.issue_date, patent.kind) == ("2004-01-01", None, "A1")
    assert (patent.description, patent.warnings) == (f"[0001] {invented.DESCRIPTION}", [])


@pytest.mark.parametrize("build", [*GRANTS, pap_application, xml4_application])
def test_a_front_page_is_whole_only_when_one_was_asked_for(build):
    body = build("4159541", DAY, front=True)
    patent = read(body, front=True)
    assert (patent.abstract, patent.claims, patent.description) == (invented.ABSTRACT, [], None)
    assert not patent.warnings
    assert is_partial(read(body))


def test_the_classes_of_an_aps_design_and_plant():
    design, plant = read(aps_patent("D252199", DAY)), read(aps_patent("PP4435", DAY))
    assert (design.uspc, design.ipc, design.claims[0]["number"]) == (["D8/395"], ["0808"], None)
    assert plant.uspc == ["PLT/11"]


@pytest.mark.parametrize(("old", "new"), [("\n", "\r\n"), ("\n", " " * 40 + "\n"), ("PATN\n", "PATN\n\n")])
def test_aps_line_ends_padding_and_blank_lines_change_nothing(old, new):
    assert aps(old, new) == aps()


def test_aps_values_go_on_over_lines_and_tables():
    table = "hinge.\nTBL3  Leg    Size\n\n     left     4   \n\n\n     right    5\nBSUM\nPAC  USE\nCLMS"
    patent = aps("Folding peg", "Folding\n      peg", "hinge.\nCLMS", table)
    assert (patent.title, patent.warnings) == ("Folding peg", [])
    assert patent.description.split("\n\n")[1:] == ["Leg Size left 4 right 5", "USE"]


def test_aps_classes_and_references():
    more = (
        "DCL  261DIG70\nFSC  D 2\nFSS  27;40.5 R\nUREF\nPNO  D250134\nNAM  Reed\nFREF\nPNO  1,234\nCNT  RU\n"
    )
    patent = aps(more=more, date="1976-01-06")
    assert (patent.uspc, patent.field_of_search) == (["24/501", "261/DIG.70"], ["D2/27", "D2/40.5R"])
    assert rows(patent.us_citations + patent.foreign_citations) == [
        ("D250134", None, "Reed", None),
        ("1,234", None, "RO", None),
    ]
    assert aps(more=more, date="1999-01-05").foreign_citations[0]["country"] == "RU"


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("NCL  2", "NCL  3", "states 3 claims, and its text has 2"),
        ("WKU  0415", "WKU  0416", "check character"),
        ("ASSG\n", "", "NAM is out of place in the group INVT"),
        ("CLAS\n", "", "OCL is out of place in the group ASSG"),
        ("STA  NY", "ST", "no known code"),
        (" made of wood.", "", "may be cut off"),
        ("wood.\n", "wo", "cut off"),
        ("two legs", "\0\0\0", "zeros"),
    ],
)
def test_a_fault_in_aps_makes_the_record_partial(old, new, warning):
    assert any(each.startswith("partial: ") and warning in each for each in aps(old, new).warnings)


@pytest.mark.parametrize(
    ("old", "new", "quoted", "key", "value"),
    [
        ("APD  19751219", "APD  19751319", "'19751319'", "filing_date", None),
        ("APD  19751219", "APD  00000000", "'00000000'", "filing_date", None),
        ("APD  19751219", "APD  20751219", "filing_date has 2075-12-19", "filing_date", "2075-12-19"),
        ("APD  19751219", "APD  18751219", "filing_date has 1875-12-19", "filing_date", "1875-12-19"),
        ("APN  862", "APN  863", "'863", "application_number", None),
        ("NCL  2", "NCL  1", "states 1 claims, and its text has 2", "title", invented.TITLE),
        ("ASSG\n", "INVT\nCTY  Rye\nASSG\n", "'Rye'", "inventors", "as before"),
        ("ASSG\n", "INVT\nNAM  1\nASSG\n", "'1'", "inventors", "as before"),
        ("BSUM\n", "ABST\nPAL  A valve.\nBSUM\n", "'A valve.'", "abstract", "as before"),
        ("wood.\n", "wood\n", "made of wood'", "title", invented.TITLE),
    ],
)
def test_a_misprint_is_quoted_and_the_record_is_whole(old, new, quoted, key, value):
    body = aps_patent("4159541", DAY)
    patent = read_document(body.replace(old.encode(), new.encode()), "aps", is_closed=True)
    assert getattr(patent, key) == (getattr(read(body), key) if value == "as before" else value)
    assert ([quoted in each for each in misprints(patent)], is_partial(patent)) == ([True], False)


def test_a_closed_document_that_lacks_its_last_parts_is_still_partial():
    body = aps_patent("4159541", DAY)
    for mark in (b"ABST", b"CLMS", b"NUM  2"):
        assert is_partial(read_document(body.partition(mark)[0], "aps", is_closed=True))


def test_a_line_with_a_blank_code_opens_its_group():
    patent = aps("CLMS\n", "DETD\n     THE FORM\nPAR  It is of beech.\nCLMS\n")
    assert (patent.description.endswith("THE FORM\n\nIt is of beech."), patent.warnings) == (True, [])


def test_an_unknown_code_of_a_relation_is_quoted():
    patent = aps(more="RLAP\nCOD  82\nAPN  123456\nAPD  19740102\n")
    assert (patent.related_applications[0]["relation"], "code 82" in patent.warnings[0]) == (None, True)


def test_two_aps_documents_that_run_together_are_refused():
    with pytest.raises(NotAPatentPage, match="run together"):
        read(aps_patent("4159541", DAY) + aps_patent("4159542", DAY).replace(b"PATN", b"PA#N"))


def test_true_sgml_gives_the_record_of_its_xml():
    marks = "</PDAT><CLREF ID=CLM-00001><?PAGE 2><PDAT>claim 1"
    sgml = read(sgml_grant("6170001", DAY), "claim 1", marks, "two legs", "a<b < 2 legs at 5&deg C. by AT&T")
    assert sgml == read(st32_grant("6170001", DAY), "two legs", "a&lt;b &lt; 2 legs at 5° C. by AT&amp;T")
    assert rows(sgml.us_citations) == [("D271001", "1983-11", "Reed", "examiner")]


@pytest.mark.parametrize(
    ("build", "marks"),
    [
        (sgml_grant, [f"</PDAT><{tag}><PDAT>" for tag in ("DEL-S", "DEL-E", "INS-S", "INS-E")]),
        (
            xml4_grant,
            [f'<?{change}-{end} id="R"?>' for change in ("delete", "insert") for end in ("start", "end")],
        ),
    ],
)
def test_a_reissue_keeps_its_marks(build, marks):
    patent = read(build("RE37001", DAY), "claim 1,", "{}claim 3{} {}claim 1{},".format(*marks))
    text = "The peg of .[.claim 3.]. .Iadd.claim 1.Iaddend., made of wood."
    assert (patent.kind, rows(patent.claims)[1], patent.warnings) == ("E", (2, text, [1]), [])


def test_an_xml_reissue_may_strike_and_add_whole_claims():
    claims = ["<?delete-start?>1. A peg.<?delete-end?>", "<?insert-start?>2. A clip.<?insert-end?>"]
    patent = read(xml4_grant("RE49001", DAY, claims=claims), "claims>2<", "claims>1<")
    assert rows(patent.claims) == [(1, ".[.A peg..].", []), (2, ".Iadd.A clip..Iaddend.", [])]
    assert not patent.warnings


def test_one_element_can_stand_for_many_claims():
    patent = read(
        xml4_application("20200000001", DAY, claims=["<b>1</b>.-<b>3</b>. (Cancelled)", "4. A peg."])
    )
    assert [claim["text"] for claim in patent.claims] == ["(Cancelled)"] * 3 + ["A peg."]


@pytest.mark.parametrize("form", ["{}- ", "<b>{}</b>—", "({}) ", "[Claim {}] ", "{}/ ", "{}, ", ""])
def test_claims_have_their_numbers_however_the_applicant_wrote_them(form):
    texts = ["A peg.", "The peg of claim 1."]
    claims = [form.format(number) + text for number, text in enumerate(texts, 1)]
    patent = read(xml4_application("20200000001", DAY, claims=claims))
    assert (rows(patent.claims), patent.warnings) == ([(1, texts[0], []), (2, texts[1], [1])], [])


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<mn>2</mn><mo>&#x2062;</mo><msqrt><mn>3</mn></msqrt>", "2 √3"),
        ("<mfrac><mi>a</mi><mrow><mi>b</mi><mo>+</mo><mn>1</mn></mrow></mfrac>", "a/(b + 1)"),
        ("<mfrac><mi>a</mi><mi>b</mi></mfrac><mi>c</mi>", "(a/b) c"),
        ("<msubsup><mi>x</mi><mi>i</mi><mn>2</mn></msubsup><mi>y</mi>", "x.sub.i.sup.2 y"),
        ("<msup><mi>e</mi><mrow><mo>-</mo><mi>t</mi></mrow></msup>", "e.sup.(- t)"),
        ("<mrow><mfrac><mi>a</mi><mi>b</mi></mfrac></mrow><mi>c</mi>", "(a/b) c"),
        ("<mfrac><mn>1</mn><mi>N</mi></mfrac><mo>&#x2211;</mo><mi>x</mi>", "(1/N) ∑ x"),
        ("<mo>[</mo><mtable><mtr><mtd>1</mtd><mtd>-2</mtd></mtr></mtable><mo>]</mo>", "[ 1, -2 ]"),
        ("<mtable><mtr><mtd>x = 1</mtd><mtd>(4)</mtd></mtr></mtable>", "x = 1 (4)"),
        ('<menclose notation="top"><mi>x</mi></menclose>', "x.sup._"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot>", "x.sup.(1/3)"),
        ("<mfenced><mi>a</mi><mi>b</mi></mfenced>", "(a, b)"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts>", ".sup.14 C"),
        ("<mo>&#xf603;</mo><mi>x</mi><mo>&#xf604;</mo>", "| x |"),
    ],
)
def test_a_formula_means_the_same_as_flat_text(markup, text):
    patent = read(xml4_grant("9000001", DAY), invented.DESCRIPTION, f"<maths><math>{markup}</math></maths>")
    assert (patent.description, patent.warnings) == (text, [])


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("<claims", "<sequence-list-doc/><claims", "the sequence listing is left out"),
        ("<claims", "<table-external-doc/><claims", "a long table"),
        (invented.DESCRIPTION, "See <table-external-doc/>", "a long table"),
        (invented.DESCRIPTION, "The sign &#xe8a0;", "U+E8A0"),
    ],
)
def test_what_is_left_out_is_marked(old, new, warning):
    assert [warning in each for each in read(xml4_grant("9000001", DAY), old, new).warnings] == [True]


def test_an_organization_keeps_its_division():
    patent = read(
        st32_grant("6170001", DAY), "</ONM>", "</ONM><ODV><STEXT><PDAT>Reel Unit</PDAT></STEXT></ODV>"
    )
    assert patent.assignees[0]["name"] == f"{invented.ASSIGNEE}, Reel Unit"


def test_an_inventor_who_has_died_is_listed_once_with_a_place():
    name = "<last-name>Thorne</last-name><first-name>Basil</first-name>"
    second = f"<us-deceased-inventor><addressbook>{name}<address><city>Salem</city></address></addressbook>"
    body = xml4_grant("9000001", DAY, more=f"{second}</us-deceased-inventor>")
    patent = read(body, "</inventors>", f"<deceased-inventor>{name}</deceased-inventor></inventors>")
    assert [(each["name"], each["city"]) for each in patent.inventors[1:]] == [("Thorne; Basil", "Salem")]


def test_the_markup_decides_where_a_claim_starts():
    steps = "1. A way to dry.</claim-text><claim-text>2. Hang the peg."
    patent = read(xml4_application("20200000001", DAY, claims=[steps, "2. a peg", "2. A clip."]))
    assert [claim["text"] for claim in patent.claims] == [
        "A way to dry.\n2. Hang the peg.",
        "a peg",
        "A clip.",
    ]


def test_indices_fractions_and_tables_stay_apart():
    markup = (
        "H<sub>2</sub>O <maths><math><mfrac><mn>1</mn><mn>2</mn></mfrac></math></maths>"
        "<tables><row><entry>3</entry><entry>4</entry></row></tables> <b>Then</b>"
    )
    assert read(xml4_grant("9000001", DAY), invented.DESCRIPTION, markup).description == (
        "H.sub.2O 1/2\n\n3 4\n\nThen"
    )


@pytest.mark.parametrize("build", [st32_grant, sgml_grant, pap_application, xml4_grant])
def test_named_entities(build):
    body = build("6170001", DAY)
    patent = read(body, "Folding", "&agr;&mgr;&Dgr;&ohgr;&OHgr;&sfgr;&sgr;&aacgr;&eacute;&Circlesolid;&amp;")
    assert (patent.title, patent.warnings) == ("αμΔωΩςσάé●& peg", [])
    patent = read(body, "Ann", "A&nosuch;n")
    assert patent.inventors[0]["name"] == "Bell; A&nosuch;n"
    assert patent.warnings == ["partial: unknown characters stand as their names: &nosuch;"]


@pytest.mark.parametrize(
    ("tag", "name"), [("us-sequence-list-doc", "sequence"), ("us-megatable-doc", "table")]
)
def test_an_annex_is_left_out_with_a_warning(tag, name):
    patent = read(xml4_grant("9000001", DAY), "<claims ", f"<{tag}/><claims ")
    assert name in patent.warnings[0]
    assert not is_partial(patent)


def test_no_dtd_or_declared_entity_is_loaded(tmp_path):
    (tmp_path / "word").write_text("Loaded")
    with socket.create_server(("127.0.0.1", 0)) as server:
        dtd = f"http://127.0.0.1:{server.getsockname()[1]}/grant.dtd"
        declared = f'[<!ENTITY file SYSTEM "{(tmp_path / "word").as_uri()}"><!ENTITY own "Loaded">]'
        changes = ("us-patent-grant-v45-2014-04-03.dtd", dtd, "[ ]", declared, "Folding", "&file; &own;")
        patent = read(xml4_grant("9000001", DAY), *changes)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert (patent.title, is_partial(patent)) == ("&file; &own; peg", True)


def test_the_readers_import_no_scrapy():
    readers = ("extractors.bulk", "sources.bulk.weekly_file", "sources.bulk.number_list")
    modules = ", ".join(f"usptotempl.patents.{name}" for name in readers)
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('scrapy' in sys.modules)"], check=True
    )


def doc(number, date):
    return f"<DOC><DNUM><PDAT>{number}</PDAT></DNUM><DATE><PDAT>{date}</PDAT></DATE></DOC>"


def test_the_earlier_filings_of_st32():
    parent = f"<PDOC>{doc('08/500001', 19950710)}</PDOC><PPUB>{doc('5600001', 19970204)}</PPUB>"
    more = f"""<B600><B640><PARENT-US><CDOC>{doc("09/413001", 19991005)}</CDOC>{parent}</PARENT-US></B640>
    <B680US>{doc("60/000001", 19950608)}</B680US><B690US>{doc(20010000001, 20010315)}</B690US></B600>
    <B800><B860><B861>{doc("PCT/JP96/00001", 19960109)}</B861></B860>
    <B870><B871>{doc("WO96/20001", 19960718)}</B871></B870></B800>"""
    patent = read(sgml_grant("RE37001", DAY, more=more))
    assert rows(patent.related_applications) == [
        ("reissue", "08/500001", "1995-07-10", "5600001"),
        ("provisional", "60/000001", "1995-06-08", None),
    ]
    assert rows(patent.prior_publications) == [("20010000001", "2001-03-15")]
    assert rows([patent.pct]) == [("PCT/JP96/00001", "1996-01-09", "WO96/20001", "1996-07-18")]
