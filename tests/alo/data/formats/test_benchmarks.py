import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from alo.data.examples import Answer, ImageExample, TextExample
from alo.data.formats import read_dataset
from alo.errors import UserError
from tests.alo.data.support import seeded

PASSAGE = "The mill ground rye."
RYE = {"id": "q1", "question": "What?", "answers": [{"text": "rye", "answer_start": 16}]}
QUESTION = {"question_id": 70, "image_id": 7, "question": "Is it wet?"}
LABEL = {
    "question_id": 70,
    "image_id": 7,
    "question_type": "is it",
    "answer_type": "yes/no",
    "answers": [{"answer": "yes"}] * 9 + [{"answer": "no"}],
}
WET = ImageExample("70", "7", "Is it wet?", ("yes",) * 9 + ("no",), "is it", "yes/no")
GQA = {"007": {"imageId": "n1", "question": "Who is there?", "answer": "man"}}
COCOQA = {"image_id": 7, "question": "how many cups", "answer": "two", "question_type": "number"}


def squad(*questions):
    return {"data": [{"title": "Mill", "paragraphs": [{"context": PASSAGE, "qas": questions}]}]}


def mrqa(span):
    found = [{"text": "Mill", "char_spans": [span]}]
    asked = {"qid": "q1", "question": "What?", "answers": ["Mill"], "detected_answers": found}
    return {"context": PASSAGE, "qas": [asked]}


@pytest.mark.parametrize("name", ["dev.json", "dev.json.gz", "dev"])
def test_squad(saved, name):
    dataset = read_dataset(saved(name, squad(RYE)))
    assert (dataset.task, dataset.layout, dataset.name) == ("text", "squad", name)
    assert dataset.examples == [TextExample("q1", PASSAGE, "What?", (Answer("rye", 16),), "Mill")]
    assert dataset.digest == read_dataset(saved("copy.json", squad(RYE))).digest
    assert dataset.digest != read_dataset(saved("other.json", squad(RYE | {"id": "q"}))).digest


def test_squad_2_keeps_unanswerable_questions(saved):
    impossible = RYE | {"answers": [], "is_impossible": True, "plausible_answers": RYE["answers"]}
    assert read_dataset(saved("dev.json", squad(impossible))).examples[0].answers == ()


def test_a_wrong_start_is_repaired_when_the_text_is_found_and_counted_when_not(saved):
    moved = RYE | {"answers": [{"text": "rye", "answer_start": 2}]}
    lost = RYE | {"id": "q2", "answers": [{"text": "oats", "answer_start": 2}]}
    half = RYE | {"id": "q3", "answers": lost["answers"] + RYE["answers"]}
    dataset = read_dataset(saved("dev.json", squad(moved, lost, half)))
    assert [example.answers for example in dataset.examples] == [(Answer("rye", 16),)] * 2
    assert dataset.report.lines() == [
        "Repaired 1: answer_start was moved to the answer's text (q1)",
        "Repaired 1: one of several answers is not in the passage, and was left out (q3)",
        "Skipped 1: the answer is not in the passage (q2)",
    ]


@pytest.mark.parametrize("span", [[4, 7], [4.0, 7.0], ["4", "7"], [0, 3], [None, "NA"]])
def test_mrqa_has_inclusive_ends_and_the_passages_spelling(saved, span):
    dataset = read_dataset(saved("dev.jsonl.gz", '{"header": {}}\n' + json.dumps(mrqa(span))))
    assert (dataset.layout, dataset.examples[0].answers) == ("mrqa", (Answer("mill", 4),))


@pytest.mark.parametrize("bare", [False, True], ids=["vqa-v2", "vqa-cp"])
def test_vqa_annotations_are_given_joined_or_found_beside(saved, bare):
    questions = saved(
        "v2_OpenEnded_val_questions.json", [QUESTION] if bare else {"questions": [QUESTION]}
    )
    labels = saved("v2_val_annotations.json.gz", [LABEL] if bare else {"annotations": [LABEL]})
    saved("v2_train_annotations.json", [LABEL | {"question_id": 1}])
    for arguments in [(questions, labels), ([labels, questions],), (questions,)]:
        dataset = read_dataset(*arguments)
        assert (dataset.task, dataset.layout, dataset.examples) == ("image", "vqa", [WET])


def test_vqa_records_that_went_through_a_data_frame(saved):
    label = LABEL | {"question_id": 70.0, "image_id": "7", "question_type": "Is\xa0it "}
    assert read_dataset(saved("q.json", [QUESTION]), saved("a.json", [label])).examples == [WET]


def test_vqa_questions_without_answers(saved):
    questions = saved("test_questions.json", [QUESTION, QUESTION | {"question_id": 71}])
    labels = saved("labels.json", [LABEL])
    assert len(read_dataset(questions, need_answers=False).examples) == 2
    assert list(read_dataset(questions, labels).report.skipped.values()) == [["71"]]
    with pytest.raises(UserError, match="Give its annotations file"):
        read_dataset(questions)
    with pytest.raises(UserError, match="Annotations alone"):
        read_dataset(labels)
    with pytest.raises(UserError, match="not a VQA annotations file"):
        read_dataset(questions, questions)


@pytest.mark.parametrize(
    ("name", "rarity"),
    [("ood_val_head.json", "head"), ("ood_val_tail.json.gz", "tail"), ("detail.json", "")],
)
def test_gqa_and_gqa_ood(saved, name, rarity):
    expected = [ImageExample("007", "n1", "Who is there?", ("man",), "who is", "other", rarity)]
    path, balanced = saved(name, GQA), saved("balanced.json", GQA)
    for paths in (path, [path, balanced], [balanced, path]):
        assert read_dataset(paths).examples == expected


@pytest.mark.parametrize("change", [{}, {"answer": " TWO. "}, {"image_id": 7.0}, {"note": "x"}])
def test_cocoqa_is_put_as_vqa_puts_it(saved, change):
    assert read_dataset(saved("coco.jsonl", COCOQA | change)).examples == [
        ImageExample("cocoqa-1", "7", "how many cups", ("2",), "how many", "number")
    ]


def test_joined_files_never_share_an_id(saved):
    first, second = saved("a.json", squad(RYE)), saved("b.json", squad(RYE | {"question": "Eh?"}))
    dataset = read_dataset([first, second, first])
    assert [example.id for example in dataset.examples] == ["q1", "q1#2"]
    assert len(dataset.report.lines()) == 2
    with pytest.raises(UserError, match="mix passages and photos"):
        read_dataset([first, saved("gqa.json", GQA)])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (" \n", "is empty"),
        ('{"data": [\n{"title": ', "not valid JSON at line 2"),
        ("// note\n{}", "line 1, column 1 .JSON allows no comments"),
        ("```json\n{}", "line 1, column 1 .a code fence"),
        ('{"data": [1,\n]}', "(?i)line .*comma"),
        ("{“data”: []}", "column 2 .JSON needs straight double quotes"),
        ([{"image_id": 7, "answer": "two", "question_type": "number"}, COCOQA], "no 'question'"),
        ("[" * 100_000, "nests too deeply"),
        ({"q1": "rye"}, r"no known layout \(fields of its first record: q1\)"),
        (squad(RYE, {"id": "q2", "answers": []}), "no 'question' field after question q1"),
        (squad(RYE | {"question": "\ud83d"}), "wrong value"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_names_the_cause(saved, content, message):
    with pytest.raises(UserError, match=message):
        read_dataset(saved("dev.json", content))


def test_files_that_cannot_be_opened(tmp_path):
    (tmp_path / "cut.json.gz").write_bytes(gzip.compress(json.dumps(squad(RYE)).encode())[:-20])
    for name, message in {"cut.json.gz": "cut short", "no": "no file", "": "be read"}.items():
        with pytest.raises(UserError, match=message):
            read_dataset(tmp_path / name)


def test_limits_count_questions_and_unpacked_bytes(saved):
    path = saved("dev.json.gz", json.dumps(squad(RYE, RYE | {"id": "q2"})) + " " * 100_000)
    assert len(read_dataset(path, max_rows=2).examples) == 2
    with pytest.raises(UserError, match="over 1 questions"):
        read_dataset(path, max_rows=1)
    with pytest.raises(UserError, match="over 5,000 bytes"):
        read_dataset(path, max_bytes=5000)


def damaged(value, draw):
    """The JSON value with one part of it, at any depth, left out or of another type."""
    if isinstance(value, dict | list) and value and draw(st.integers(0, 7)) != 7:
        key = draw(st.sampled_from(list(value if isinstance(value, dict) else range(len(value)))))
        value[key] = damaged(value[key], draw)
        if draw(st.integers(0, 7)) == 7:
            del value[key]
        return value
    return draw(st.sampled_from([None, True, -1, 1.5, 10**30, "", "x", [], [[]], {}, {"a": 1}]))


@pytest.mark.parametrize(
    "sound",
    [
        squad(RYE),
        mrqa([4, 7]),
        GQA,
        COCOQA,
        {"questions": [QUESTION]},
        [LABEL],
        RYE | {"context": PASSAGE},
    ],
    ids=["squad", "mrqa", "gqa", "cocoqa", "vqa", "annotations", "own"],
)
@seeded
@given(data=st.data())
def test_a_damaged_record_gives_sound_examples_or_one_line(saved, sound, data):
    paths = [saved("given.json", json.dumps(damaged(json.loads(json.dumps(sound)), data.draw)))]
    if sound == [LABEL]:
        paths.append(saved("questions.json", [QUESTION]))
    else:
        saved("annotations.json", [LABEL])
    try:
        examples = read_dataset(paths).examples
    except UserError as error:
        assert "\n" not in str(error)
        return
    for example in examples:
        assert isinstance(example.id, str) and example.question
        if isinstance(example, TextExample):
            assert all(example.passage[one.start : one.end] == one.text for one in example.answers)
