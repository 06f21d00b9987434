"""The Passages and Photos tabs, with the shipped checkpoints.

Opening a page is slow, so each test follows one visitor a long way.
"""

import io
import json
import re
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from alo.data.example_inputs import example_passages, example_photos

TRICKY = "<script>alert(1)</script> **bold** $x$ ${y} {{z}} &amp;"


def pick(tab, label, option):
    tab.get_by_label(label, exact=True).click()
    tab.get_by_role("option", name=option, exact=True).click()


def ask(tab, question, passage=None):
    if passage is not None:
        tab.get_by_label("Passage", exact=True).fill(passage)
    tab.get_by_label("Question", exact=True).fill(question)
    tab.get_by_role("button", name="Compare", exact=True).click()


def saved(tab, kind):
    with tab.page.expect_download() as download:
        tab.locator(".downloads").first.get_by_role("button", name=kind).click()
    assert download.value.suggested_filename.startswith(("alo-passage-", "alo-photo-"))
    return download.value.path().read_bytes()


def assert_fits_one_screen(view):
    view.page.set_viewport_size({"width": 1280, "height": 720})
    view.page.evaluate("scrollTo(0, 0)")
    expect(view.locator(".model-columns")).to_be_in_viewport(ratio=1)


def upload(page, name, content):
    with page.expect_file_chooser() as chooser:
        page.locator("#photo-upload").click()
    chooser.value.set_files({"name": name, "mimeType": "image/jpeg", "buffer": content})


def test_the_page_opens_on_a_comparison_to_download_and_vary(page, server, check_look):
    page.goto(server.url)
    passages = page.locator("#tab-passages")
    first = next(iter(example_passages().values()))
    view = passages.locator("#text-comparison")

    expect(view.locator("h2")).to_have_text(first.question)
    expect(view.locator("h3")).to_have_text(["Baseline", "With ALO"] * 2)
    expect(view.locator(".agreement")).to_contain_text("Debiasing changes the answer")
    expect(view.locator(".bars li")).to_have_count(12)
    for column in view.locator(".model-column").all():
        assert "".join(column.locator(".sentence").all_text_contents()) == first.passage
        best = "".join(column.locator('mark[data-ranks~="1"]').all_text_contents())
        assert best == column.locator(".answer").first.text_content()
    expect(view.locator(".scores tbody b")).to_have_text(["ID", "OOD"] * 4)
    check_look("#masthead, #tab-passages")
    assert_fits_one_screen(view)
    distinct = view.locator(".answer").all_text_contents()
    passages.get_by_label("The paper’s raw top three spans").check()
    expect(view.locator(".answer")).not_to_have_text(distinct)
    passages.get_by_label("The paper’s raw top three spans").uncheck()
    expect(view.locator(".answer")).to_have_text(distinct)

    record = json.loads(saved(passages, "JSON"))
    answers = [one["text"] for column in record["columns"] for one in column["distinct"]]
    assert answers == view.locator(".answer").all_text_contents()
    assert Image.open(io.BytesIO(saved(passages, "PNG"))).size == (1920, 1080)
    assert first.question in saved(passages, "SVG").decode()
    expect(page.locator("#image-comparison .comparison")).to_have_count(0)  # nobody asked for it

    titles = view.locator("header p")
    pick(passages, "Example", "Planets: answer in sentence 3")
    expect(view.locator(".asked")).to_contain_text("Venus")
    passages.get_by_label("Plain and debiased, two by two").uncheck()
    expect(titles).to_have_count(2)
    pick(passages, "Method", "Learned-Mixin")
    expect(titles).to_have_text(["Learned-Mixin, trained on first-sentence answers"] * 2)
    expect(view.locator(".model-card").first).to_contain_text("Against plain training, Learned")

    passages.get_by_label("Compare any two models").check()
    pick(passages, "Right column", "Plain, first-sentence answers")
    expect(titles.last).to_have_text("Plain, trained on first-sentence answers")
    expect(view.locator("h3")).to_have_text(["Baseline", "Baseline"])

    passages.get_by_label("Compare any two models").uncheck()
    expect(view.locator("h3")).to_have_text(["Baseline", "With ALO"])


def test_a_faulty_link_opens_text_shows_as_typed_and_a_refusal_keeps_it(page, visit):
    visit("passages", left="../runs/mine", question="Where does it run?")
    passages, view = page.locator("#tab-passages"), page.locator("#text-comparison")
    expect(page.get_by_text("This page does not offer")).to_be_visible()
    expect(view.locator("h2")).to_have_text("Where does it run?")
    example = passages.get_by_label("Example", exact=True)  # it follows what has been drawn
    expect(example).to_have_value("")
    ask(passages, example_passages()["tea-1"].question)
    expect(example).to_have_value("Tea: answer in sentence 1")
    passage = f"👩‍🚀 Cafe\u0301 {TRICKY}. 東京は大きい。 שלום עולם. Dr. Lee paid $3.50."

    ask(passages, "   ", passage)
    expect(view.get_by_role("alert")).to_contain_text("question")
    expect(passages.get_by_label("Passage", exact=True)).to_have_value(passage)

    ask(passages, TRICKY)
    expect(view.locator("h2")).to_have_text(TRICKY)
    column = view.locator(".model-column").first
    assert "".join(column.locator(".sentence").all_text_contents()) == passage
    expect(column.locator(".sentence").last).to_have_text("Dr. Lee paid $3.50.")

    ask(passages, "What?", "word " * 12_001)
    expect(view.get_by_role("alert")).to_contain_text("characters")


def test_photos_are_picked_uploaded_and_pasted(page, visit, check_look):
    photos = visit("photos").locator("#tab-photos")
    view, coffee = photos.locator("#image-comparison"), example_photos()["coffee"]
    expect(view.locator(".model-column")).to_have_count(4)
    assert_fits_one_screen(view)
    check_look("#tab-photos")
    photos.get_by_label("Plain and debiased, two by two").uncheck()
    expect(view.locator(".model-column")).to_have_count(2)

    expect(view.locator(".region-tag").first).to_contain_text("cup")
    photos.get_by_role("button", name=example_photos()["cat"].description).click()
    expect(view.locator(".bars li").first).to_contain_text("cat")
    photos.get_by_role("button", name=coffee.description).click()
    expect(view.locator("h2")).to_have_text(coffee.questions[0])
    photos.get_by_role("button", name=coffee.questions[1]).click()
    expect(view.locator("h2")).to_have_text(coffee.questions[1])

    expect(view.locator(".region-tag")).to_have_count(6)
    expect(view.locator(".bars li")).to_have_count(6)
    expect(view.locator(".region-tag").first).to_contain_text("plate")
    expect(view).to_contain_text("put its first region on the object")
    others = view.locator(".others path:visible")
    expect(others).to_have_count(0)
    view.get_by_text("Show all 20").first.click()
    expect(others).to_have_count(17)
    expect(view).to_contain_text(coffee.credit)
    assert coffee.credit in saved(photos, "SVG").decode()

    file, tags = io.BytesIO(), Image.Exif()
    tags[0x0112] = 6  # a quarter turn
    Image.open(example_photos()["rocket"].path).resize((2000, 1000)).save(file, "JPEG", exif=tags)

    upload(page, "phone.jpg", file.getvalue())
    expect(view.locator(".photo").first).to_have_attribute("style", "--aspect:0.5000")
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_text("The link leaves out your photo")).to_have_count(1)
    assert "passage" not in page.url
    record = json.loads(saved(photos, "JSON"))
    assert record["photo"] == {"width": 1000, "height": 2000, "credit": ""}

    upload(page, "paper.jpg", b"%PDF-1.7")
    expect(page.get_by_text("That file is not a photo")).to_be_visible()
    ask(photos, "Is it still here?")
    expect(view.locator("h2")).to_have_text("Is it still here?")
    expect(view.locator(".photo").first).to_have_attribute("style", "--aspect:0.5000")

    page.evaluate(PASTE_A_WIDE_PHOTO)
    expect(view.locator(".photo").first).to_have_attribute("style", "--aspect:3.0000")


PASTE_A_WIDE_PHOTO = """async () => {
    const canvas = new OffscreenCanvas(90, 30);
    canvas.getContext("2d").fillRect(0, 0, 40, 20);
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([await canvas.convertToBlob()], "image.png"));
    document.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
}"""


def test_a_link_of_the_release_opens_its_view(page, server):
    query = (Path(__file__).parents[1] / "released" / "link.txt").read_text().strip()
    page.goto(f"{server.url}/?{query}")
    view = page.locator("#text-comparison")

    expect(view.locator("h2")).to_have_text("Who sells the honey?")
    expect(view.locator("header p")).to_contain_text(["Learned-Mixin", "Plain, trained on answers"])
    expect(page.locator("#text-probes .summary").first).to_contain_text("“Ben”")
    expect(page.locator(".toast-body")).to_have_count(0)
    page.get_by_role("tab", name="Train").click()
    expect(page.get_by_label("number input for Bias")).to_have_value("0.8")
    expect(page.get_by_label("Baseline, another seed")).to_be_checked()


def test_what_was_typed_survives_tabbing_a_reload_and_a_link(visit, page, problems):
    tab, view = visit("passages").locator("#tab-passages"), page.locator("#text-comparison")
    expect(view.locator(".model-column")).to_have_count(4)
    passage, typed = tab.get_by_label("Passage", exact=True), "Ada came in 1843. Ben left in 1850."
    passage.fill(typed)
    for key in ("Shift+Tab", "Tab"):
        page.keyboard.press(key)
    ask(tab, "When did Ben go?")
    expect(view.locator("h2")).to_have_text("When did Ben go?")
    expect(passage).to_have_value(typed)

    tab.get_by_role("radio", name="Move the answer").check()
    tab.get_by_label("Answer to move").fill("Ada")
    page.keyboard.press("Enter")
    expect(tab.locator(".summary").first).to_contain_text("“Ada”")
    page.reload()  # as Gradio does when a lost connection returns
    expect(passage).to_have_value(typed)
    expect(tab.locator(".summary").first).to_contain_text("“Ada”")

    page.get_by_role("button", name="Copy link").click()
    page.wait_for_url("**probe_answer=Ada**")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(tab.locator(".summary").first).to_contain_text("“Ada”")
    expect(view.locator(".model-column")).to_have_count(4)

    tab.get_by_role("button", name="Close").click()
    tab.get_by_label("Example", exact=True).focus()
    for key in ("ArrowDown", "Enter"):  # a real choice by keyboard does load an example
        page.keyboard.press(key, delay=100)
    expect(passage).to_have_value(next(iter(example_passages().values())).passage)
    passage.fill(("Rain fell, again. " * 400)[:5600])
    page.get_by_role("button", name="Copy link").click()
    page.wait_for_url("**Rain**")
    assert page.request.get(page.url).ok
    passage.fill("雨" * 5600)
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_text("too long for a link")).to_have_count(1)
    problems[:] = [one for one in problems if not re.search("Abort|errored out|network", one)]


def test_a_restart_asks_to_log_in_again_and_keeps_what_was_typed(
    page, start_server, check_look, problems, tmp_path
):
    def log_in():
        page.get_by_label("Password").fill("tortoise")
        page.keyboard.press("Enter")

    offline = {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1", "ALO_TRUNKS": ""}
    server = start_server("--password", "tortoise", env=offline)
    page.goto(server.url)
    check_look("body")
    log_in()
    expect(page.locator("#text-comparison").get_by_role("alert")).to_be_visible()
    page.get_by_label("Passage", exact=True).fill("Mine.")
    server.stop()
    start_server("--password", "tortoise", env=offline, port=server.port)

    again = page.get_by_role("button", name="Log in again")
    if not page.get_by_label("Password").count():  # unless Gradio has reloaded the page itself
        page.get_by_role("button", name="Compare", exact=True).dispatch_event("click")
        expect(again.or_(page.get_by_label("Password"))).to_be_visible()
        page.reload()
    log_in()
    expect(page.get_by_label("Passage", exact=True)).to_have_value("Mine.")
    problems[:] = [one for one in problems if "outside request" in one]  # the server was away
