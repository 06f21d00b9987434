from urllib.parse import parse_qsl

import gradio as gr
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from alo.errors import UserError
from app.sharing import Links, Setting


def make_links():
    links = Links()
    links.register("passage", Setting("passages", gr.Textbox("Hello"), None))
    links.register("photo", Setting("photos", gr.State("cat"), ["cat", "rocket"]))
    links.register("lag", Setting("train", gr.Slider(1, 20, 1), None))
    links.register("clip", Setting("train", gr.Checkbox(False), None))
    return links


LINKS = make_links()


def follow(query):
    values, refused = LINKS.read(dict(parse_qsl(query, keep_blank_values=True)))
    keys = {setting.component: key for key, setting in LINKS.settings.items()}
    return {keys[component]: value for component, value in values.items()}, refused


@settings(derandomize=True, deadline=None)
@given(st.text() | st.sampled_from(["null", "007", "a&v=2#+%20"]), st.integers(2, 20))
def test_a_link_gives_back_what_was_set(passage, lag):
    query, left_out = LINKS.write("passages", [passage, "cat", lag, True])

    assert follow(query) == ({"passage": passage}, [])
    assert left_out == []
    query, _ = LINKS.write("train", [passage, "cat", lag, True])
    assert follow(query) == ({"lag": lag, "clip": True}, [])


def test_a_visitors_own_photo_is_left_out_and_named():
    assert LINKS.write("photos", ["Hello", "3fa9", 1, False]) == ("v=1&tab=photos", ["photo"])


def test_a_long_passage_is_refused_on_its_tab_and_dropped_on_another():
    values = ["word " * 2000, "rocket", 1, False]

    assert LINKS.write("photos", values)[0] == "v=1&tab=photos&photo=rocket"
    with pytest.raises(UserError, match="too long for a link"):
        LINKS.write("passages", values)


@pytest.mark.parametrize("pair", ["lag=21", "lag=NaN", "lag=true", "lag=", "clip=1", "photo=a.png"])
def test_a_value_that_the_page_does_not_offer_is_refused(pair):
    assert follow(f"{pair}&passage=kept") == ({"passage": "kept"}, [pair.partition("=")[0]])


def test_a_link_of_a_newer_format_says_so():
    with pytest.raises(UserError, match="newer"):
        follow("v=2")
