"""The Passages and Photos tabs, with the shipped checkpoints.

Opening a page is slow, so each test follows one visitor a long way.
"""

import io
import json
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
    return download.value.path().read_bytes()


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
    expect(view.locator("h3")).to_have_text(["Baseline", "With ALO"])
    expect(view.locator(".bars li")).to_have_count(6)
    for column in view.locator(".model-column").all():
        assert "".join(column.locator(".sentence").all_text_contents()) == first.passage
        best = "".join(column.locator('mark[data-ranks~="1"]').all_text_contents())
        assert best == column.locator(".answer").first.text_content()
        expect(column.locator(".scores tbody b")).to_have_text(["ID", "OOD"])
    check_look("#masthead, #tab-passages")

    record = json.loads(saved(passages, "JSON"))
    answers = [one["text"] for column in record["columns"] for one in column["answers"]]
    assert answers == view.locator(".answer").all_text_contents()
    assert Image.open(io.BytesIO(saved(passages, "PNG"))).size == (1920, 1080)
    assert first.question in saved(passages, "SVG").decode()
    expect(page.locator("#image-comparison .comparison")).to_have_count(0)  # nobody asked for it

    titles = view.locator("header p")
    pick(passages, "Example", "Planets: answer in sentence 3")
    expect(view.locator(".asked")).to_contain_text("Venus")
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
    ask(passages, example_passages()["suez-1"].question)
    expect(example).to_have_value("Suez Canal: answer in sentence 1")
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
    expect(view.locator(".model-column")).to_have_count(2)

    expect(view.locator(".region-tag").last).to_contain_text("cup")
    photos.get_by_role("button", name=example_photos()["cat"].description).click()
    expect(view.locator(".bars li").first).to_contain_text("cat")
    photos.get_by_role("button", name=coffee.description).click()
    expect(view.locator("h2")).to_have_text(coffee.questions[0])
    photos.get_by_role("button", name=coffee.questions[1]).click()
    expect(view.locator("h2")).to_have_text(coffee.questions[1])

    expect(view.locator(".region-tag")).to_have_count(6)
    expect(view.locator(".bars li")).to_have_count(6)
    expect(view.locator(".region-tag").last).to_contain_text("plate")
    expect(view).to_contain_text("put its first region on the object")
    others = view.locator(".others path:visible")
    expect(others).to_have_count(0)
    view.get_by_text("Show all 20").first.click()
    expect(others).to_have_count(17)
    expect(view).to_contain_text(coffee.credit)
    check_look("#tab-photos")
    assert coffee.credit in saved(photos, "SVG").decode()

    file, tags = io.BytesIO(), Image.Exif()
    tags[0x0112] = 6  # a quarter turn
    Image.open(example_photos()["rocket"].path).resize((2000, 1000)).save(file, "JPEG", exif=tags)

    upload(page, "phone.jpg", file.getvalue())
    expect(view.locator(".photo").first).to_have_attribute("style", "--aspect:0.5000")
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
