"""The app away from the checkout: installed from its wheel, and copied as to a Space."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from gradio_client import Client, handle_file
from packaging.requirements import Requirement
from playwright.sync_api import expect

from alo.examples import example_photos
from alo.hosting.files import project_root, published_files

ROOT = project_root()
PASSAGE = "Fish & chips cost $5 (50% off!). Ça va? #1 sold in 東京."


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def pip_install(python, *arguments, cwd):
    pip = (sys.executable, "-m", "pip", "--python", python, "--disable-pip-version-check")
    run(*pip, "install", "--no-index", "--no-compile", *arguments, cwd=cwd)


def required_distributions():
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    waiting = [Requirement(line) for line in lines if line and not line.startswith("#")]
    found = {}
    while waiting:
        wanted = waiting.pop()
        installed = distribution(wanted.name)
        for extra in {"", *wanted.extras}:
            if (installed.name, extra) not in found:
                found[installed.name, extra] = installed
                needs = map(Requirement, installed.requires or ())
                waiting += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return found.values()


@pytest.fixture
def environment(tmp_path):
    """A new environment with what `requirements.txt` needs and nothing else: no test tools and
    no checkout. Its packages are links to the installed ones, so torch is not fetched again."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for one in required_distributions():
        tops = {row.split(",")[0].split("/")[0] for row in one.read_text("RECORD").splitlines()}
        for top in tops - {"..", "__pycache__"}:
            if not (packages / top).is_symlink():
                (packages / top).symlink_to(one.locate_file(top))
    return folder


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in found}


def test_the_wheel_runs_the_app_and_answers_a_passage_and_a_photo(
    environment, tmp_path, start_server, page
):
    python, home = environment / "bin" / "python", tmp_path / "home"
    home.mkdir()
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, cwd=ROOT)
    pip_install(python, *tmp_path.glob("alo_lab-*.whl"), cwd=home)
    (packages,) = environment.glob("lib/*/site-packages")
    added = {path.name.split("-")[0] for path in packages.iterdir() if not path.is_symlink()}
    assert added == {"alo", "alo_lab"}
    for name in ("app", "assets", "models"):
        assert files_in(packages / "alo" / "_shipped" / name) == files_in(ROOT / name)
    before = files_in(packages / "alo")

    script = "import sys; from alo import AdaptiveLooseLoss; print(*sys.modules)"
    assert not {"gradio", "transformers"} & set(run(python, "-c", script, cwd=home).split())

    server = start_server(command=(environment / "bin" / "alo", "serve"), cwd=home)
    page.goto(server.url)
    expect(page.locator("#text-comparison .bars li")).to_have_count(6)
    client = Client(server.url, verbose=False, analytics_enabled=False)
    photo = handle_file(example_photos()["cat"].path)
    seen = client.predict(photo, "What animal is this?", api_name="/compare_image")
    client.close()
    assert len(seen["alo"]["answers"]) == len(seen["alo"]["regions"]) == 3

    server.stop()
    assert files_in(packages / "alo") == before
    assert not files_in(home)
    assert not list(server.temporary.glob("alo-*")), "visitors' files outlive the server"


def test_the_published_files_run_as_a_space_and_open_another_servers_link(
    environment, tmp_path, start_server, server, visit, page
):
    python, space = environment / "bin" / "python", tmp_path / "space"
    files = published_files(ROOT)
    space.mkdir()
    shutil.copy(files["requirements.txt"], space)  # a Space installs it before the rest is there
    pip_install(python, "-r", "requirements.txt", cwd=space)
    for name, path in files.items():
        (space / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, space / name)
    hosted = start_server(
        "--host", "127.0.0.1", command=(python, "app.py"), cwd=space, env={"SPACE_ID": "a/lab"}
    )

    visit("passages", right="text-learned-mixin-k1")
    tab, view = page.locator("#tab-passages"), page.locator("#text-comparison")
    expect(view.locator("header p").last).to_contain_text("Learned-Mixin")
    tab.get_by_label("Passage", exact=True).fill(PASSAGE)
    tab.get_by_label("Question", exact=True).fill("What is the price?")
    page.get_by_role("tab", name="Photos").click()
    page.get_by_role("button", name="A rocket").click()
    expect(page.locator("#image-comparison h2")).to_have_text("What color is the sky?")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy-link")).to_have_attribute("data-copied", "")
    link = page.evaluate("navigator.clipboard.readText()")

    page.goto(link.replace(server.url, hosted.url))

    expect(page.locator("#image-comparison")).to_contain_text("SpaceX")
    page.get_by_role("tab", name="Passages").click()
    expect(view.locator("h2")).to_have_text("What is the price?")
    expect(tab.get_by_label("Passage", exact=True)).to_have_value(PASSAGE)
    expect(tab.get_by_label("Compare any two models")).to_be_checked()
    expect(view.locator("header p").last).to_contain_text("Learned-Mixin")

    tab.get_by_label("Passage", exact=True).fill("word " * 2001)
    tab.get_by_role("button", name="Compare", exact=True).click()
    expect(view.get_by_role("alert")).to_contain_text("this server takes 10,000")
