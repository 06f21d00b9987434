"""A program written against a release keeps working. `interface.json` lists what 22441a9 had."""

import inspect
import json
import re
import subprocess
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path

import pytest

from alo import moved

ROOT = Path(__file__).parents[2]
RELEASED = json.loads((ROOT / "tests/released/interface.json").read_bytes())
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")


def is_file(module):
    path = ROOT / module.replace(".", "/")
    return path.with_suffix(".py").exists() or (path / "__init__.py").exists()


@pytest.mark.parametrize("name", RELEASED)
def test_every_released_module_has_its_names_and_their_arguments(name):
    module = import_module(name)
    for path, arguments in RELEASED[name].items():
        found = reduce(getattr, path.split("."), module)
        if arguments:
            given = inspect.signature(found).parameters.values()
            named = (one.name for one in given if "VAR" not in one.kind.name)
            now = [one for one in named if one not in ("self", "cls", "_")]
            key = f"{getattr(found, '__module__', '')}:{getattr(found, '__name__', '')}"
            renamed = dict(pair.split("=") for pair in moved.MEMBERS.get(key, ()))
            old = [renamed.get(one, one) for one in arguments.split()]
            assert now[: len(old)] == old, path


@pytest.mark.parametrize("name", [name for name in RELEASED if not is_file(name)])
def test_an_old_path_warns_its_importer_and_has_left_no_file(name):
    import_module(name)
    del sys.modules[name]
    with pytest.warns(DeprecationWarning, match=f"{name} has moved") as caught:
        import_module(name)
    assert caught[0].filename == __file__
    assert all(map(is_file, moved.successors(name)))


def test_an_old_program_runs_and_is_told_what_to_use(text_run):
    program = f"""
from alo.comparison import *
from alo.lab import plan
from alo.models import Shape, build_model
from alo.checkpoints.loading import load_model
model = load_model({str(text_run)!r})
again = build_model(model.settings, shape=model.shape)
assert isinstance(again.shape, Shape) and again.front == model.front
print(plan.TWINS, len(compare([model], "Ada keeps a goat.", "Which pet?").columns))
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "('baseline', 'alo') 1\n", done.stderr
    for new in ("alo.inference.comparison", "alo.models.spec.DataSpec", "spec", "trunk_key"):
        assert f"Use {new} of ALO Lab" in done.stderr


def test_what_never_existed_still_fails():
    with pytest.raises(ModuleNotFoundError):
        import_module("alo.lab.nothing")
    with pytest.raises(AttributeError):
        _ = import_module("alo.lab.plan").nothing


def test_only_serve_and_site_reach_the_page():
    """import-linter cannot see an import by name."""
    files = (path for path in (ROOT / "alo").rglob("*.py") if path.name != "storage.py")
    callers = {path.name for path in files if re.search(r"import_app\(", path.read_text("utf-8"))}
    assert callers == {"serve.py", "site.py"}
