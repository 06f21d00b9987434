from alo.data.example_inputs import example_passages, example_photos
from alo.data.photos import open_photo
from alo.data.sentences import sentence_spans


def test_each_answer_lies_in_the_sentence_that_its_label_names():
    for example in example_passages().values():
        start, end = sentence_spans(example.passage)[example.sentence - 1]
        assert example.answer in example.passage[start:end]


def test_each_photo_comes_with_its_package_and_has_a_credit():
    for example in example_photos().values():
        assert min(open_photo(example.path).size) >= 224
        assert example.credit.startswith("Photo: ")
