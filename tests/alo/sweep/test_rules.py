from types import SimpleNamespace

from alo.sweep.rules import against_prior


def asked(kind, *answers):
    return [SimpleNamespace(id=kind, question_type=kind, answers=(one,)) for one in answers]


def test_the_rule_gives_the_runner_up_of_each_question_type():
    train = asked("is the", "yes", "yes", "yes", "no") + asked("how many", "2", "2", "3", "1")
    train += asked("what sport", "tennis")
    test = [asked(kind, "?")[0] for kind in ("is the", "how many", "what sport", "why")]

    assert against_prior(train, test) == {
        "is the": "no",
        "how many": "1",
        "what sport": "yes",
        "why": "2",
    }
