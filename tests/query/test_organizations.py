"""One name for one firm. The firms are invented."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from usptotempl.common.errors import BadArgument
from usptotempl.common.output import Output
from usptotempl.patents.organizations import Spelling, organizations
from usptotempl.patents.runs.alias_file import read_aliases

# A line is one firm, and no two lines are.
FIRMS = """
    Lumo Optics Co., Ltd. | LUMO OPTICS CO.,LTD | Lumo Optics, Company Limited | The Lumo-Optics Co Ltd
    Lumo Optical Co., Ltd.
    Lumo Optics (Suzhou) Co., Ltd. | Lumo Optics(Suzhou)Co., Ltd.
    Lumo Optics (Changzhou) Co., Ltd.
    Pegg AG | Pegg Aktiengesellschaft | Pegg A.G.
    Pegg Corporation | Pegg Corp.
    Pegg, LLC | Pegg L.L.C. | Pegg Limited Liability Company
    Pegg
    Pegg U.S.A., Inc. | Pegg USA Incorporated
    Pegg & Sons GmbH & Co. KG | Pegg and Sons G.m.b.H. + Co. KG
    Kabushiki Kaisha Mihon | Mihon K.K. | Mihon Kabushiki-Kaisha
    Fictif Société Anonyme | Fictif S.A.
    The Roe's Company | Roes Company, The
    Thea Labs
    A Labs
    見本
    試料
    ?
    !
"""
OPTICAL, OPTICS, OTHER = "Lumo Optical Co., Ltd.", "Lumo Optics Co., Ltd.", "Lumo Optech Co., Ltd."


def test_spellings_are_joined_and_firms_are_not():
    firms = [line.strip().split(" | ") for line in FIRMS.strip().splitlines()]
    counts = {name: 2 if name == names[-1] else 1 for names in firms for name in names}
    assert organizations(counts, {}) == {name: names[-1] for names in firms for name in names}


@given(st.lists(st.sampled_from(["lumo", "co", "limited", "s", "a", "3m", "gmbh"]), min_size=1), st.data())
def test_case_and_punctuation_change_nothing(words, data):
    marks = st.sampled_from([" ", ", ", ".", "-", "  ", "\xa0"])
    other = "".join(data.draw(st.sampled_from([word, word.upper()])) + data.draw(marks) for word in words)
    assert Spelling.of(other) == Spelling.of(" ".join(words))


def joined(tmp_path, text, encoding="utf-8"):
    (tmp_path / "aliases.csv").write_text(text, encoding)
    counts = {OPTICAL.upper(): 9, OPTICS: 1, OTHER: 1}
    return [organizations(counts, read_aliases(Output(tmp_path).demo))[name] for name in counts]


@pytest.mark.parametrize(
    "text",
    [
        f'name,organization\n"{OPTICAL}","{OPTICS}"\n',
        f'"{OPTICAL}","{OPTICS}"',
        f"{OPTICAL},{OPTICS}",
        f"{OPTICAL};{OPTICS}\r\n",
        f"My firms\n\nOrganisation\tNote\tAlias\n{OPTICS}\trenamed\t{OPTICAL}\n",
        f'alias,name\n# a comment\nLumo Optical,Between\nBetween,"{OPTICS}"\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_aliases_as_people_save_them(tmp_path, text, encoding):
    assert joined(tmp_path, text, encoding) == [OPTICS, OPTICS, OTHER]


def test_an_alias_without_a_legal_form_takes_any(tmp_path):
    assert joined(tmp_path, "Lumo Optical,Lumo Optics") == ["Lumo Optics", "Lumo Optics", OTHER]
    assert joined(tmp_path, f"{OPTICAL};{OPTICS}\nLumo Optics;New") == ["New", "New", OTHER]
    assert joined(tmp_path, f"Lumo Optics;{OPTICS}") == [OPTICAL.upper(), OPTICS, OTHER]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("A,B\na,C", "lines 1 and 2: 'a' is given to both"),
        ("A,B\nB,A", "circle"),
        ("A,B\nC", "line 2: 'C' has no organization"),
        ("A,B\nRegents, University of X,UX", "line 2: cannot tell"),
    ],
)
def test_aliases_that_are_in_doubt_are_refused(tmp_path, text, said):
    with pytest.raises(BadArgument, match=said):
        joined(tmp_path, text)


def test_the_views_follow_the_aliases(shelf):
    sql = "select distinct organization from assignees"
    assert shelf.ask(sql) == [("Peg Works, Inc.",)]
    (shelf.folder / "aliases.csv").write_text("Peg Works Inc,O'Peg {0}")
    assert shelf.ask(sql) == [("O'Peg {0}",)]
