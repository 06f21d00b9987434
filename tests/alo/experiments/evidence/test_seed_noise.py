import pytest

from alo.report.evidence import noise
from tests.simulated_sweeps import small_rows


@pytest.fixture(autouse=True)
def shipped(load, monkeypatch):
    results = load(
        small_rows((-1, 0, 4), backbone="minilm", train_split="k1", test_split="later_sentences")
        + small_rows(task="image", backbone="butd", train_split="natural", test_split="test_id")
    )
    monkeypatch.setattr(noise, "shipped_results", lambda: results)


def test_a_baseline_is_told_its_range_and_its_twin_the_differences():
    assert noise.seed_noise({"name": "text-plain-k1", "alo": False}).endswith(
        "3 seeds, chance alone moved F1 on later sentences (OOD) between 50.0 and 52.0."
    )
    twin = noise.seed_noise({"name": "text-plain-k1-alo", "alo": True})
    assert twin.endswith("by −1.0 to +4.0 (mean +1.0).")


def test_a_model_without_an_ood_score_is_told_about_id():
    assert "(ID)" in noise.seed_noise({"name": "image-butd-plain-natural"})


def test_other_models_borrow_no_noise():
    own = {"task": "text", "backbone": "minilm", "method": "plain", "train_split": "k1"}
    assert noise.seed_noise(own | {"name": "my-run"}) is None
    assert noise.seed_noise({"name": "text-plain-k2"}) is None
    assert noise.seed_noise({}) is None


@pytest.mark.parametrize(
    ("questions", "epochs", "steps", "smaller"),
    [(1000, 1, 50, False), (1001, 1, 50, True), (1000, 2, 50, True), (1000, 1, 51, True)],
)
def test_smaller_runs_are_named_as_such(monkeypatch, questions, epochs, steps, smaller):
    swept = noise._swept_settings()["text-plain-k1"].but(limit=1000, epochs=1, steps=50)
    monkeypatch.setattr(noise, "_swept_settings", lambda: {"text-plain-k1": swept})
    settings = swept.but(limit=0, epochs=epochs).to_dict()

    line = noise.seed_noise(
        {
            "name": "text-plain-k1",
            "data": {"count": questions},
            "steps": steps,
            "settings": settings,
        }
    )

    assert line.endswith("Those runs were smaller than this one.") == smaller


def test_a_copy_without_the_table_says_nothing(monkeypatch):
    monkeypatch.setattr(noise, "shipped_results", lambda: None)

    assert noise.seed_noise({"name": "text-plain-k1"}) is None
