import json
import zipfile

import huggingface_hub
import pytest

from alo.checkpoints.loading import load_model
from alo.checkpoints.uploads import load_run_zip
from alo.errors import UserError
from alo.inference.text import ask_text
from tests.guest_models import zip_runs

NAME, LIMIT = "text-plain-k1", 50 * 2**20


@pytest.fixture
def path(tmp_path):
    return tmp_path / "mine.zip"


def test_twins_answer_as_their_folders_do_under_labels_of_their_own(path):
    zip_runs(path, {"runs/alo": f"{NAME}-alo", f"runs/{NAME}": NAME})
    with zipfile.ZipFile(path, "a") as zipped:
        zipped.writestr("runs/stopped/steps.csv", "step\n")

    models = load_run_zip(path, LIMIT, 2)

    assert list(models) == [f"{NAME} (uploaded)", "alo (uploaded)"]
    assert [model.manifest["name"] for model in models.values()] == list(models)
    asked = ("Ana came. Ben left.", "Who left?")
    assert ask_text([models[f"{NAME} (uploaded)"]], *asked) == ask_text([load_model(NAME)], *asked)


def test_a_run_at_the_top_is_called_after_the_zip(path):
    assert list(load_run_zip(zip_runs(path, {"": NAME}), LIMIT, 1)) == ["mine (uploaded)"]


@pytest.mark.parametrize(
    ("runs", "max_bytes", "cause"),
    [
        ({}, LIMIT, "holds no run"),
        ({"a": NAME, "b": NAME}, LIMIT, "holds 2 runs"),
        ({"../a": NAME}, LIMIT, "leaves its folder"),
        ({"a": NAME}, 1000, "unpacks to over"),
    ],
)
def test_a_wrong_zip_names_the_cause(path, runs, max_bytes, cause):
    with pytest.raises(UserError, match=cause):
        load_run_zip(zip_runs(path, runs), max_bytes, 1)


def test_truncated_weights_are_refused(path):
    zip_runs(path, {"a": NAME}, lambda name, old: old[:-9] if "weights" in name else old)

    with pytest.raises(UserError, match="cut short"):
        load_run_zip(path, LIMIT, 1)


@pytest.mark.parametrize(
    ("changes", "settings", "cause"),
    [
        ({"format_version": 99}, {}, "newer"),
        ({"trunk_fingerprints": {}}, {}, "different trunk"),
        ({}, {"trunk": "someone/else"}, "not allowed"),
        ({}, {"width": 100_000}, "too large"),
        ({"metrics": {"id": {"count": 1, "score": 1, "name": 5}}}, {}, "metrics.id.name"),
        ({"mean_gamma": float("nan")}, {}, "mean_gamma"),
        ({"priors": {"sentences": "first"}}, {}, "priors.sentences"),
        ({"priors": {"question_types": {"is": {"no": 1}}}}, {}, "priors"),
    ],
)
def test_a_manifest_is_checked_and_fetches_nothing(path, changes, settings, cause, monkeypatch):
    def change(name, content):
        if name != "manifest.json":
            return content
        manifest = json.loads(content)
        return json.dumps(manifest | changes | {"settings": manifest["settings"] | settings})

    load_model(NAME)  # its own trunk may be fetched
    for fetch in ("snapshot_download", "hf_hub_download"):
        monkeypatch.setattr(huggingface_hub, fetch, lambda *_, **__: pytest.fail("It fetched."))

    with pytest.raises(UserError, match=cause):
        load_run_zip(zip_runs(path, {"a": NAME}, change), LIMIT, 1)
