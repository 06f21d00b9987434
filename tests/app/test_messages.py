import gradio as gr
import pytest

from alo.errors import UserError
from app.messages import friendly


def refuse():
    raise UserError("<b>.png</b> is not a photo.")


def refuse_later():
    yield 1
    refuse()


@pytest.mark.parametrize("callback", [refuse, refuse_later])
def test_a_pop_up_shows_markup_as_typed(callback):
    with pytest.raises(gr.Error) as raised:
        list(friendly(callback)())

    assert raised.value.message == "&lt;b&gt;.png&lt;/b&gt; is not a photo."
