import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.templates.invented import article, listing, product, rows
from usptotempl.common.errors import UnreadableFile
from usptotempl.templates import METHODS, TemplateModel


def fitted(method="structure"):
    return TemplateModel.fit_rows(rows(product, 8, method) + rows(listing, 4, method), method, k=2)


@pytest.mark.parametrize("method", METHODS)
def test_a_loaded_model_is_the_saved_one(method, tmp_path):
    model, path = fitted(method), tmp_path / "new folder" / "model.json"
    model.rules = {"shop": {"price": ["Preis (€):"]}}
    model.templates["t1"].extractor, model.templates["t1"].typical = "shop", "caf\udce9.html"
    model.save(str(path))
    loaded = TemplateModel.load(str(path))
    for html in (product(77), listing(77), article(77)):
        assert loaded.classify(html) == model.classify(html)
    assert (loaded.method, loaded.rules) == (method, model.rules)
    assert (loaded.templates["t1"].extractor, loaded.templates["t1"].typical) == ("shop", "caf\udce9.html")
    assert "Preis (€):" in path.read_text("utf-8")[:200]


def test_a_failed_save_leaves_the_old_file(tmp_path):
    model, path = fitted(), tmp_path / "model.json"
    model.save(path)
    model.rules = {"not JSON": object()}
    with pytest.raises(TypeError):
        model.save(path)
    assert TemplateModel.load(path).rules == {}
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (content, "is damaged")
        for content in (b"", b"\xff\xfe\x00", b"[]", b"{}", b'{"format": 1', b"[" * 10**5)
    ]
    + [(b'{"format": 4}', "is from a newer release")],
    ids=lambda value: str(value)[:20],
)
def test_unreadable_files_are_named(content, message, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(UnreadableFile, match=f"model.json {message}"):
        TemplateModel.load(tmp_path / "model.json")


def test_format_1_has_its_taught_rules_moved_to_their_own_slot(tmp_path):
    model, path = fitted(), tmp_path / "model.json"
    model.rules = {"shop": {"kind": "fields"}, "repaired": {"kind": "patent"}}
    model.templates["t1"].extractor, model.templates["t2"].extractor = "shop", "repaired"
    model.save(path)
    saved = json.loads(path.read_bytes()) | {"format": 1}
    for template in saved["templates"]:
        del template["taught"]
    path.write_text(json.dumps(saved))
    for _ in ("migrated", "saved and read again"):
        loaded = TemplateModel.load(path)
        slots = [(template.extractor, template.taught) for template in loaded.templates.values()]
        assert slots == [(None, "shop"), ("repaired", None)]
        loaded.save(path)
    assert json.loads(path.read_bytes())["format"] == 3


def test_the_message_says_where_the_damage_is(tmp_path):
    fitted().save(path := tmp_path / "model.json")
    saved = json.loads(path.read_bytes())
    saved["templates"][1]["size"] = "many"
    path.write_text(json.dumps(saved))
    with pytest.raises(UnreadableFile, match=r"templates\[1\]\.size"):
        TemplateModel.load(path)


def test_a_model_can_be_pickled():
    model = fitted()
    expected = model.classify(listing(77))
    assert pickle.loads(pickle.dumps(model)).classify(listing(77)) == expected


def places(data):
    for key in data.keys() if isinstance(data, dict) else range(len(data)):
        yield data, key
        if isinstance(data[key], (dict, list)):
            yield from places(data[key])


@settings(max_examples=150)
@given(st.sampled_from([fitted(), fitted("paper"), fitted("text-mdl")]), st.data())
def test_a_model_damaged_anywhere_is_refused_or_works(tmp_path_factory, model, data):
    path = tmp_path_factory.getbasetemp() / "damaged.json"
    model.save(path)
    content = json.loads(path.read_bytes())
    holder, key = list(places(content))[data.draw(st.integers(0, len(list(places(content))) - 1))]
    holder[key] = data.draw(
        st.sampled_from([None, -1, 0, 0.5, float("nan"), 10**400, "", "AAAA", [], {}, True])
    )
    path.write_text(json.dumps(content))
    try:
        loaded = TemplateModel.load(path)
    except UnreadableFile:
        return
    assert None not in loaded.updated(rows(product, range(8, 10), model.method)).labels
