import pytest

from usptotempl.common.errors import UnreadableFile
from usptotempl.patents.nodes.journal import Job, Journal


def test_each_selection_keeps_its_own_jobs(tmp_path):
    path, jobs = tmp_path / "schedule.json", {"a": Job("n1", "x", 30), "b": Job("n2", "y", 0.5, True, "done")}
    for selection, job in jobs.items():
        journal = Journal(path, selection)
        journal.jobs["1979-07-03"] = job
        journal.save()
    assert {selection: Journal(path, selection).jobs["1979-07-03"] for selection in jobs} == jobs


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"format": 1', "truncated"),
        ("[]", "got `array`"),
        ("{}", "format"),
        ('{"format": 2}', "newer release"),
        ('{"format": 1, "selections": {"a": {"1979-07-03": {"node": "n1"}}}}', "missing required field `id`"),
    ],
)
def test_a_damaged_journal_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "schedule.json").write_text(content)
    with pytest.raises(UnreadableFile, match=f"schedule.json cannot be read .*{cause}"):
        Journal(tmp_path / "schedule.json", "a")
