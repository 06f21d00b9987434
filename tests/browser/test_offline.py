"""A room with no network, no downloaded trunk, and a password."""

import socket

import httpx
import pytest
from playwright.sync_api import expect

from alo.features.trunks import TEXT_TRUNK


@pytest.fixture
def no_hub(tmp_path):
    with socket.socket() as deaf:  # bound but not listening, so it refuses every connection
        deaf.bind(("127.0.0.1", 0))
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_CACHE": str(tmp_path),
            "ALO_TRUNKS": str(tmp_path),
        }


def test_the_page_opens_behind_its_password_and_says_what_is_missing(page, start_server, no_hub):
    server = start_server("--password", "sésame", env=no_hub)
    assert httpx.get(f"{server.url}/config").status_code == 401
    wrong = httpx.post(f"{server.url}/login", data={"username": "a", "password": "sesame"})
    assert wrong.status_code == 400
    page.request.post(f"{server.url}/login", form={"username": "a", "password": "sésame"})

    page.goto(server.url)

    notice = page.locator("#text-comparison").get_by_role("alert")
    expect(notice).to_contain_text(f"{TEXT_TRUNK} is not on this machine")
    page.get_by_role("tab", name="Photos").click()
    expect(page.locator("#image-comparison")).to_contain_text("is not on this machine")
    assert "Traceback" not in server.log.read_text("utf-8")
