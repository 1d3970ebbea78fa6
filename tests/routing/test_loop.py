"""The repair loop, with a learner whose rules are simply the examples that it was given."""

from usptotempl.repair.loop import Verdict, learn_and_check


def needing(*needed):
    """A check that fails on each of these teachers until it is an example."""

    def check(rules, examples):
        failures = [key for key in needed if key not in rules]
        return Verdict(not failures, failures)

    return check


def repaired(filled, check, blank="", **options):
    teachers = dict.fromkeys(filled, "a value") | dict.fromkeys(blank)
    return learn_and_check(teachers, "".join, check, first_examples=2, **options)


def test_a_teacher_on_which_the_rules_fail_becomes_an_example():
    assert repaired("abcdef", needing("f", "z"), blank="z") == "abfz"


def test_a_third_of_the_filled_teachers_are_left_to_check_on():
    assert repaired("abcdef", needing("f", "e")) == "abfe"
    assert repaired("abcdef", needing("f", "e", "d")) is None


def test_a_lone_teacher_teaches_only_if_that_is_allowed():
    assert (repaired("a", needing()), repaired("a", needing(), fewest_examples=1)) == (None, "a")
