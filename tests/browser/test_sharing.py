"""Links that outlive the server, and a room behind a password."""

import httpx
from playwright.sync_api import expect

PASSAGE = "Fish & chips cost $5 (50% off!). Ça va? #1 sold in 東京."


def copy_link(page):
    page.evaluate("navigator.clipboard.writeText('')")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy-link")).to_have_attribute("data-copied", "")
    return page.evaluate("navigator.clipboard.readText()")


def test_a_link_opens_on_another_server_behind_its_password(page, visit, server, start_server):
    visit("passages", right="text-learned-mixin-k1")
    tab = page.locator("#tab-passages")
    expect(tab.locator("#text-comparison header p").last).to_contain_text("Learned-Mixin")
    tab.get_by_label("Passage", exact=True).fill(PASSAGE)
    tab.get_by_label("Question", exact=True).fill("What is the price?")
    page.get_by_role("tab", name="Photos").click()
    page.get_by_role("button", name="A rocket").click()
    expect(page.locator("#image-comparison h2")).to_have_text("What color is the sky?")
    link = copy_link(page)

    fresh = start_server("--password", "sésame")
    assert httpx.get(f"{fresh.url}/config").status_code == 401
    wrong = httpx.post(f"{fresh.url}/login", data={"username": "a", "password": "sesame"})
    assert wrong.status_code == 400
    page.request.post(f"{fresh.url}/login", form={"username": "a", "password": "sésame"})
    page.goto(link.replace(server.url, fresh.url))

    expect(page.locator("#image-comparison")).to_contain_text("SpaceX")
    page.get_by_role("tab", name="Passages").click()
    expect(tab.locator("#text-comparison h2")).to_have_text("What is the price?")
    expect(tab.get_by_label("Passage", exact=True)).to_have_value(PASSAGE)
    expect(tab.get_by_label("Compare any two models")).to_be_checked()
    expect(tab.locator("#text-comparison header p").last).to_contain_text("Learned-Mixin")


def test_a_link_to_a_model_that_is_not_shipped_opens_with_a_note(page, visit):
    visit("passages", left="../runs/mine", question="Where does it run?")

    expect(page.get_by_text("This page does not offer")).to_be_visible()
    expect(page.locator("#text-comparison h2")).to_have_text("Where does it run?")
