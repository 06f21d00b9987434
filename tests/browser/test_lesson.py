"""The lesson, in the app and as a static site."""

import subprocess
import sys

from playwright.sync_api import expect

from alo.cli import main
from alo.experiments.evidence.reading import shipped_results
from alo.report.evidence.verdict import verdict
from alo.report.evidence.views import VIEWS
from alo.report.lesson.script import lesson_steps


def shown_step(page):
    return page.locator("#lesson .step:not([hidden])")


def test_a_class_walks_the_lesson_and_opens_its_cases(visit, check_look):
    page, steps = visit("lesson"), lesson_steps()
    shown = shown_step(page)
    for step in steps:
        expect(shown.locator("h2")).to_have_text(step.title)
        expect(shown.locator(".why")).to_be_hidden()
        expect(shown.get_by_text("happened")).to_be_hidden()
        shown.locator(".choices button").first.click()
        page.keyboard.press("PageDown")
        expect(shown.get_by_text(step.explanation)).to_be_visible()
        expect(shown.locator("[data-outcome] bdi")).to_have_text(step.choices[step.outcome])
        page.keyboard.press("ArrowRight")
    expect(page.get_by_role("button", name="Start again")).to_be_visible()
    check_look("#tab-lesson")

    for step, task in ((steps[6], "text"), (steps[4], "image")):
        page.get_by_title(step.label).click()
        said = shown.locator(".said").all_text_contents()
        shown.locator(".opening").first.click()
        view = page.locator(f"#{task}-comparison")
        expect(view.locator("h2")).to_have_text(step.figure.case["question"])
        expect(view.locator(".bars li:first-child .answer")).to_have_text(said)
        page.get_by_role("tab", name="Lesson").click()
        expect(shown.get_by_text(step.explanation)).to_be_visible()

    page.get_by_title(steps[5].label).click()
    shown.locator(".opening").click()
    expect(page.locator("#tab-train")).to_be_visible()


def test_the_static_site_needs_no_server_and_links_to_one(
    page, server, tmp_path, check_look, monkeypatch
):
    # The other charts are drawn alike, take long, and have their own tests.
    monkeypatch.setattr("app.lesson.site.VIEWS", {"effects": VIEWS["effects"]})
    assert main(["site", "--out", str(tmp_path), "--app", server.url]) == 0
    steps, shown = lesson_steps(), shown_step(page)

    page.goto(f"{(tmp_path / 'index.html').as_uri()}#2")
    expect(shown.locator("h2")).to_have_text(steps[1].title)
    for step in steps[:-2]:
        page.get_by_title(step.label).click()
        page.get_by_role("button", name="Reveal").click()
    link = shown.get_by_role("link").first.get_attribute("href")
    said = shown.locator(".said").all_text_contents()
    assert page.url.endswith("#7")
    page.evaluate("document.querySelectorAll('.step').forEach((step) => (step.hidden = false))")
    check_look("body")  # every step at once, and the last one before its reveal

    page.get_by_role("link", name="Evidence", exact=True).click()
    expect(page.locator(".verdict h2")).to_have_text(verdict(shipped_results()).headline)
    expect(page.locator(".panel-card svg").first).to_be_visible()
    check_look("body")

    page.goto(link)
    expect(page.locator("#text-comparison .bars li:first-child .answer")).to_have_text(said)


def test_keys_work_after_a_click_the_step_is_kept_and_cases_follow_each_other(visit):
    page = visit("passages")
    page.get_by_role("tab", name="Lesson").click()
    lesson = page.locator("#lesson .lesson")
    expect(lesson).to_have_attribute("data-step", "1")
    for _ in range(7):
        page.keyboard.press("ArrowRight")
    expect(lesson).to_have_attribute("data-step", "4")
    titles = page.locator("#text-comparison header p")
    shown_step(page).locator(".opening").first.click()
    expect(titles).to_contain_text(["Plain", "Learned-Mixin"])

    page.get_by_role("tab", name="Lesson").click()
    page.locator('[data-go="7"]').click()
    page.keyboard.press("ArrowRight")
    shown_step(page).locator(".opening").first.click()
    expect(titles).to_contain_text(["Learned-Mixin", "Learned-Mixin"])
    expect(page.locator("#text-comparison h3")).to_have_text(["Baseline", "With ALO"])
    expect(page.locator("#text-comparison").get_by_text("Right answer:")).to_be_in_viewport()

    page.get_by_role("tab", name="Lesson").click()
    expect(lesson).to_be_visible()
    page.reload()
    expect(lesson).to_have_attribute("data-step", "7")
    page.goto("about:blank")
    page.go_back()
    expect(lesson).to_have_attribute("data-step", "7")


def test_own_examples_are_one_step_that_fits_and_names_a_bad_row(page, tmp_path, check_look):
    passage = "The mill opened in 1902. " + "It ground rye for the whole valley. " * 19
    rows = [f"Mill {n},{passage},When did the mill open?,1902" for n in range(12)]
    rows[1] = f"Long,{passage},{'a b ' * 100}?,1902"
    (tmp_path / "own.csv").write_text("\n".join(["title,passage,question,answer", *rows]))
    command = [sys.executable, "-m", "alo", "site", "--out", tmp_path / "site"]
    subprocess.run([*command, "--examples", tmp_path / "own.csv"], check=True)

    page.goto(f"{(tmp_path / 'site' / 'index.html').as_uri()}#10")
    page.keyboard.press("ArrowRight")
    expect(page.locator("[data-go]")).to_have_count(10)
    expect(shown_step(page).locator("li")).to_have_count(12)
    expect(shown_step(page).get_by_role("alert")).to_contain_text("line 3")
    expect(shown_step(page)).to_contain_text("Of 11, the baseline gets")
    check_look("#lesson")
    page.set_viewport_size({"width": 1280, "height": 720})
    expect(shown_step(page)).to_be_in_viewport(ratio=1)
