"""Builders of invented bulk documents. Join them with `week` to make a weekly file.

Numbers are given in the record's form (`D252199`), dates in ISO form, and inventors as `Last; First`.
Every full text has two claims, except that a design or a plant has one and a defensive publication none.
"""

import io
import re
import zipfile
from xml.sax.saxutils import escape

TITLE, ASSIGNEE, INVENTOR, CPC = "Folding peg", "Peg Works, Inc.", "Bell; Ann", "G02B13/004"
ABSTRACT, DESCRIPTION = "An invented peg that folds.", "The peg has two legs and a hinge."
APS_HEADER = b"HHHHHT        APS1        ISSUE - 790703\n"
_KINDS = {"": "B2", "D": "S1", "PP": "P3", "RE": "E1", "H": "H1", "T": "I4"}
_APS_TYPES = {"": 1, "RE": 2, "D": 4, "T": 5, "PP": 6, "H": 7}


def prefix_of(number):
    return number.rstrip("0123456789")


def padded(number):
    """As the files spell it: `D0252199`."""
    prefix = prefix_of(number)
    return prefix + number[len(prefix) :].zfill(8 - len(prefix))


def with_check(number):
    """With the check character of APS."""
    digits = reversed(re.sub(r"\D", "", number))
    return number + "0123456789&"[-sum(weight * int(digit) for weight, digit in enumerate(digits, 2)) % 11]


def claims_of(number):
    return {
        "D": ["The ornamental design for a peg, as shown."],
        "PP": ["1. A new and distinct rose plant, as shown and described."],
        "T": [],
    }.get(prefix_of(number), ["1. A peg with a hinge.", "2. The peg of claim 1, made of wood."])


def aps_patent(number, date, *, title=TITLE, assignee=ASSIGNEE, inventor=INVENTOR, front=False, more=""):
    """`more` is lines to put after the classes."""
    claims, prefix = claims_of(number), prefix_of(number)
    text = f"""PATN
WKU  {with_check(padded(number))}
SRC  {"D" if prefix == "D" else "5"}
APN  {with_check("862033")}
APT  {_APS_TYPES[prefix]}
APD  19751219
TTL  {title}
ISD  {date.replace("-", "")}
NCL  {len(claims)}
EXP  Stone; Carl
INVT
NAM  {inventor}
CTY  Troy
STA  NY
ASSG
NAM  {assignee}
CTY  Osaka
CNT  JPX
COD  03
CLAS
OCL  {"D 8395" if prefix == "D" else "PLT 11" if prefix == "PP" else " 24501"}
ICL  {"D0808" if prefix == "D" else "D06F 5502"}
{more}"""
    if prefix != "D":
        text += f"ABST\nPAL  {ABSTRACT}\n"
    if not front and prefix == "D":
        text += f"DRWD\nPAL  {DESCRIPTION}\nDCLM\nPAR  {claims[0]}\n"
    elif not front and claims:
        text += f"BSUM\nPAR  {DESCRIPTION}\nCLMS\nSTM  I claim:\n"
        text += "".join(f"NUM  {place}.\nPAR  {claim}\n" for place, claim in enumerate(claims, 1))
    return text.encode("latin-1")


def st32_grant(
    number, date, *, title=TITLE, assignee=ASSIGNEE, inventor=INVENTOR, front=False, sgml=False, more=""
):
    """XML 2.5, or with `sgml` SGML 2.4. `more` is elements to add to the front page."""
    last, first = map(escape, inventor.split("; "))
    claims, close = claims_of(number), "" if sgml else "/"
    prologue = (
        '<!DOCTYPE PATDOC PUBLIC "-//USPTO//DTD ST.32 US PATENT GRANT V2.4 2000-09-20//EN" ['
        if sgml
        else '<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE PATDOC SYSTEM "ST32-US-Grant-025xml.dtd" ['
    )
    listed = "".join(
        f'<CLM ID="CLM-{place:05}"><PARA><PTEXT><PDAT>{claim}</PDAT></PTEXT></PARA></CLM>\n'
        for place, claim in enumerate(claims, 1)
    )
    text = f"""<SDODE><DETDESC><BTEXT><PARA><PTEXT><PDAT>{DESCRIPTION}</PDAT></PTEXT></PARA></BTEXT></DETDESC>
</SDODE>
<SDOCL><H LVL="1"><STEXT><PDAT>I claim:</PDAT></STEXT></H><CL>{listed}</CL></SDOCL>
<SDODR ID="DRAWINGS"><EMI ID="EMI-D00000" FILE="D00000.TIF"{close}></SDODR>"""
    return f"""{prologue}
<!ENTITY D00000.TIF SYSTEM "D00000.TIF" NDATA TIF>
]>
<PATDOC DTD="{2.4 if sgml else 2.5}">
<SDOBI>
<B100><B110><DNUM><PDAT>{padded(number)}</PDAT></DNUM></B110>
<B130><PDAT>{_KINDS[prefix_of(number)]}</PDAT></B130>
<B140><DATE><PDAT>{date.replace("-", "")}</PDAT></DATE></B140></B100>
<B200><B210><DNUM><PDAT>09413001</PDAT></DNUM></B210><B220><DATE><PDAT>19991005</PDAT></DATE></B220></B200>
<B500><B510><B511><PDAT>D06F 5502</PDAT></B511></B510><B520><B521><PDAT> 24501</PDAT></B521></B520>
<B540><STEXT><PDAT>{escape(title)}</PDAT></STEXT></B540>
<B560><B561><PCIT><DOC><DNUM><PDAT>D. 271001</PDAT></DNUM><DATE><PDAT>19831100</PDAT></DATE></DOC>
<PARTY-US><NAM><SNM><STEXT><PDAT>Reed</PDAT></STEXT></SNM></NAM></PARTY-US></PCIT><CITED-BY-EXAMINER{close}>
</B561></B560>
<B570><B577><PDAT>{len(claims)}</PDAT></B577></B570><B590><B597US{close}></B590></B500>
{more}<B700><B720><B721><PARTY-US>
<NAM><FNM><PDAT>{first}</PDAT></FNM><SNM><STEXT><PDAT>{last}</PDAT></STEXT></SNM></NAM>
<ADR><CITY><PDAT>Troy</PDAT></CITY><STATE><PDAT>NY</PDAT></STATE></ADR></PARTY-US></B721></B720>
<B730><B731><PARTY-US><NAM><ONM><STEXT><PDAT>{escape(assignee)}</PDAT></STEXT></ONM></NAM>
<ADR><CITY><PDAT>Osaka</PDAT></CITY><CTRY><PDAT>JP</PDAT></CTRY></ADR></PARTY-US></B731></B730></B700>
</SDOBI>
<SDOAB><BTEXT><PARA><PTEXT><PDAT>{ABSTRACT}</PDAT></PTEXT></PARA></BTEXT></SDOAB>
{"" if front else text}
</PATDOC>
""".encode()


def xml4_grant(number, date, **values):
    """Takes `title`, `assignee`, `inventor`, `cpc` (None for none), `front`, `claims` and `more`."""
    return _xml4("grant", number, _KINDS[prefix_of(number)], date, **values)


def xml4_application(number, date, **values):
    """Takes the same values as `xml4_grant`."""
    return _xml4("application", number, "A1", date, **values)


def _xml4(
    what,
    number,
    kind,
    date,
    *,
    title=TITLE,
    assignee=ASSIGNEE,
    inventor=INVENTOR,
    cpc=CPC,
    front=False,
    claims=None,
    more="",
):
    last, first = map(escape, inventor.split("; "))
    claims, day = claims or claims_of(number), date.replace("-", "")
    listed = "".join(
        f'<claim id="CLM-{place:05}" num="{place:05}">\n<claim-text>{claim}</claim-text>\n</claim>\n'
        for place, claim in enumerate(claims, 1)
    )
    text = f"""<description id="description">
<p id="p-0002" num="0001">{DESCRIPTION}</p>
</description>
<claims id="claims">
{listed}</claims>
"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE us-patent-{what} SYSTEM "us-patent-{what}-v45-2014-04-03.dtd" [ ]>
<us-patent-{what} lang="EN" dtd-version="v4.5 2014-04-03" file="US{padded(number)}-{day}.XML">
<us-bibliographic-data-{what}>
<publication-reference><document-id><country>US</country><doc-number>{padded(number)}</doc-number>
<kind>{kind}</kind><date>{day}</date></document-id></publication-reference>
<application-reference><document-id><country>US</country><doc-number>10643001</doc-number>
<date>20000310</date></document-id></application-reference>
{_cpc(cpc) if cpc else ""}
<invention-title id="title">{escape(title)}</invention-title>
{f"<number-of-claims>{len(claims)}</number-of-claims>" if what == "grant" else ""}
{more}<us-parties><inventors><inventor sequence="001"><addressbook><last-name>{last}</last-name>
<first-name>{first}</first-name><address><city>Troy</city><state>NY</state><country>US</country></address>
</addressbook></inventor></inventors></us-parties>
<assignees><assignee><addressbook><orgname>{escape(assignee)}</orgname><role>03</role>
<address><city>Osaka</city><country>JP</country></address></addressbook></assignee></assignees>
</us-bibliographic-data-{what}>
<abstract id="abstract">
<p id="p-0001" num="0000">{ABSTRACT}</p>
</abstract>
{"" if front else text}</us-patent-{what}>
""".encode()


def _cpc(symbol):
    parts = re.fullmatch(r"(\w)(\d\d)(\w)(\d+)/(\d+)", symbol).groups()
    tags = ("section", "class", "subclass", "main-group", "subgroup")
    inner = "".join(f"<{tag}>{part}</{tag}>" for tag, part in zip(tags, parts, strict=True))
    main = f"<main-cpc><classification-cpc>{inner}</classification-cpc></main-cpc>"
    return f"<classifications-cpc>{main}</classifications-cpc>"


def pap_application(number, date, *, title=TITLE, assignee=ASSIGNEE, inventor=INVENTOR, front=False, more=""):
    """Version 1.6. `more` is elements to add to the front page."""
    last, first = map(escape, inventor.split("; "))
    listed = "".join(
        f'<claim id="CLM-{place:05}"><claim-text>{claim}</claim-text></claim>\n'
        for place, claim in enumerate(claims_of(number), 1)
    )
    text = f"""<subdoc-description><detailed-description>
<paragraph id="P-0001"><number>&lsqb;0001&rsqb;</number> {DESCRIPTION}</paragraph>
</detailed-description></subdoc-description>
<subdoc-claims><heading>I claim:</heading>{listed}</subdoc-claims>
"""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE patent-application-publication SYSTEM "pap-v16-2002-01-01.dtd" [ ]>
<patent-application-publication>
<subdoc-bibliographic-information>
<document-id><doc-number>{number}</doc-number><kind-code>A1</kind-code>
<document-date>{date.replace("-", "")}</document-date></document-id>
<domestic-filing-data><application-number><doc-number>09725001</doc-number></application-number>
<filing-date>20001129</filing-date></domestic-filing-data>
<technical-information><title-of-invention>{escape(title)}</title-of-invention></technical-information>
{more}<inventors><first-named-inventor><name><given-name>{first}</given-name><family-name>{last}</family-name>
</name><residence><residence-us><city>Troy</city><state>NY</state><country-code>US</country-code>
</residence-us></residence></first-named-inventor></inventors>
<assignee><organization-name>{escape(assignee)}</organization-name></assignee>
</subdoc-bibliographic-information>
<subdoc-abstract><paragraph id="A-0001">{ABSTRACT}</paragraph></subdoc-abstract>
{"" if front else text}</patent-application-publication>
""".encode()


def sequence_listing(number):
    """The companion that follows a patent in XML 4.x."""
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE sequence-cwu SYSTEM "us-sequence-listing.dtd" [ ]>
<sequence-cwu id="SEQLST-1">
<publication-reference><document-id><doc-number>{padded(number)}</doc-number></document-id>
</publication-reference><table><tgroup><tbody><row><entry>acgt</entry></row></tbody></tgroup></table>
</sequence-cwu>
""".encode()


def week(documents):
    """The bytes of a weekly file."""
    text = b"".join(documents)
    return APS_HEADER + text if text.startswith(b"PATN") else text


def zipped(files):
    """The bytes of a zip, from a mapping of names to bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def number_list(numbers, date, withdrawn=()):
    """The bytes of `lst.txt` and of `rpt.html`. The list holds the withdrawn numbers too."""
    day = date.replace("-", "")
    listed = list(dict.fromkeys([*numbers, *withdrawn]))
    lst = "".join(f"{line}\n" for line in [*map(padded, listed), day])
    rows = "".join(f"<tr><td>&nbsp;</td><td>{line}</td></tr>\n" for line in [*map(padded, withdrawn), day])
    report = f"""<!DOCTYPE HTML><html><body><h3>Issue Date: {day}</h3>
<table><tr><td><b>Total</b></td><td>&nbsp;</td><td>{len(listed) - len(withdrawn):,}</td>
<td>{len(withdrawn):,}</td><td>0</td></tr></table>
<table><tr><td><h3>The following documents have been withdrawn</h3></td></tr>
<tr><td>&nbsp;</td><td><b><u>Document Number</u></b></td></tr>
{rows}</table></body></html>
"""
    return lst.encode(), report.encode()
