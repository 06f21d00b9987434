import pytest
from PIL import Image

from alo.cli import main
from alo.data.example_inputs import example_passages, example_photos, use_own_examples
from alo.data.own_examples import MAX_EXAMPLES, read_own_examples
from alo.errors import UserError

HEADER = "title,passage,photo,question,answer\n"
ROWS = (
    "Mill,It often rains. The mill has ten sails.,,How many sails?,Ten\n"
    "Lawn,,my lawn.png,What color is it?,green\n"
    ",,MY LAWN,Is it snowing?,no\n"
)


@pytest.fixture
def write(tmp_path):
    Image.new("RGB", (8, 8), "green").save(tmp_path / "my lawn.png")
    (tmp_path / "broken.png").write_text("no photo")

    def write(text):
        (tmp_path / "mine.csv").write_text(text, "utf-8")
        return tmp_path / "mine.csv"

    return write


def test_own_examples_come_before_the_shipped_ones(write, monkeypatch):
    shipped = list(example_passages()), list(example_photos())
    try:
        with monkeypatch.context() as patch:
            patch.setenv("ALO_EXAMPLES", str(write(HEADER + ROWS)))
            use_own_examples(None)
            passages, photos = example_passages(), example_photos()
    finally:
        use_own_examples(None)

    assert list(passages) == ["own-1", *shipped[0]]
    assert (passages["own-1"].answer, passages["own-1"].sentence) == ("ten", 2)  # not in "often"
    assert list(photos) == ["own-my_lawn.png", *shipped[1]]
    assert photos["own-my_lawn.png"].questions == ("What color is it?", "Is it snowing?")


def test_a_spreadsheets_habits_change_nothing(write):
    def read(text):
        return [vars(one) | {"place": ""} for one in read_own_examples(write(text))]

    saved = "\ufeffWeek 3\r\n\r\nTitle;Context;Image;Question;Answer\r\n" + ROWS.replace(",", ";")

    assert read(saved + ";;;;\r\n") == read(HEADER + ROWS)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "has no examples"),
        ("a,It rains.,,Why?,snow", "line 2: The answer “snow” is not in the passage"),
        ("a,It rains.,,Why?,", "line 2: The answer is empty"),
        ("a,It rains.,,,rains", "line 2: .*question"),
        ("a,,,Why?,no", "line 2: Fill in either"),
        ("a,It rains.,my lawn.png,Why?,rains", "line 2: Fill in either"),
        ("a,,gone.png,Why?,no", "line 2: There is no photo gone.png"),
        ("a,,broken.png,Why?,no", "line 2: .*not a photo"),
        ("a,It rains.,,Why?,rains\n" * (MAX_EXAMPLES + 1), "over 24 rows"),
    ],
)
def test_a_fault_is_named_with_its_line(write, rows, message):
    with pytest.raises(UserError, match=message):
        read_own_examples(write(HEADER + rows))


def test_a_bad_file_stops_the_server_before_it_starts(monkeypatch, tmp_path, capsys):
    monkeypatch.setenv("ALO_EXAMPLES", "")  # so that it is put back

    assert main(["serve", "--examples", str(tmp_path / "gone.csv")]) == 2
    assert "There is no file at" in capsys.readouterr().err
