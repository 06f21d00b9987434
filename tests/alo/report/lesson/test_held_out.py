from hypothesis import given, settings
from hypothesis import strategies as st

from alo.data.examples import Answer, ImageExample, TextExample
from alo.report.lesson.held_out import text_counts, with_other_photos

PASSAGE = "Ann came first. Bob came second. Cy came third."


def spans(names):
    return [{"text": name, "start": PASSAGE.index(name)} for name in names.split()]


def test_counts_match_a_hand_count():
    gold = spans("Ann Bob Cy Cy")
    examples = [TextExample("", PASSAGE, "Who?", (Answer(**one),)) for one in gold]
    plain, debiased, alo = map(spans, ("Ann Ann Ann Cy", "Ann Bob Ann Bob", "Bob Bob Cy Cy"))

    # Only the last three answers lie in a later sentence. The twins are compared on all four.
    assert text_counts(examples, [plain, debiased, alo]) == {
        "plain_in_first_sentence": [2, 3],
        "debiased_in_first_sentence": [1, 3],
        "debiasing_mends": [1, 2],
        "debiasing_breaks": [1, 1],
        "alo_better": [2, 4],
        "alo_worse": [1, 4],
    }


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sampled_from("abcd")).filter(lambda photos: len(set(photos)) > 1))
def test_no_question_keeps_its_photo(photos):
    examples = [ImageExample(str(n), photo, "Why?", ()) for n, photo in enumerate(photos)]

    swapped = with_other_photos(examples)

    assert all(one.image_id != photo for one, photo in zip(swapped, photos, strict=True))
    assert {one.image_id for one in swapped} == set(photos)
