import pytest

from alo.cli.hosting.files import FOLDERS, project_root, published_files
from alo.errors import UserError


def test_runs_data_and_secrets_stay_at_home(project):
    before = published_files(project)
    strays = (".env", "runs/a/manifest.json", "data/dev.json", "alo/__pycache__/a.pyc")
    for name in (*strays, "app/.keys.py", "models/reader/resume.pt"):
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text("private")

    assert published_files(project) == before


def test_an_installed_package_is_told_to_use_a_clone(project):
    (project / "app.py").unlink()

    with pytest.raises(UserError, match="clone"):
        published_files(project)


def test_no_kind_of_shipped_file_is_left_out():
    root = project_root()
    shipped = {
        path
        for folder in FOLDERS
        for path in (root / folder).rglob("[!.]*")
        if path.is_file() and path.suffix != ".pyc"
    }

    assert shipped <= set(published_files(root).values())
