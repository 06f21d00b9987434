from alo.data.examples import ImageExample
from alo.experiments.sweep.rules import against_prior


def asked(kind, *answers):
    return [ImageExample(kind, "", "", (one,), kind) for one in answers]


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


def test_a_yes_no_type_is_flipped_though_training_lacks_the_other_word():
    train = asked("is this a", "no", "no", "no", "no", "woman") + asked("is it", "yes", "yes")
    train += asked("is this", "outside")
    test = [asked(kind, "?")[0] for kind in ("is this a", "is it", "is this", "is there")]

    assert against_prior(train, test) == {
        "is this a": "yes",
        "is it": "no",
        "is this": "yes",
        "is there": "yes",
    }
