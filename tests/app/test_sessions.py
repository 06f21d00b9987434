import asyncio
from concurrent.futures import ThreadPoolExecutor

import gradio as gr
from gradio import state_holder

from app import sessions


def test_a_session_keeps_its_states_and_nothing_that_was_drawn(monkeypatch):
    monkeypatch.setattr(state_holder, "SessionState", state_holder.SessionState)  # to be put back
    with gr.Blocks(analytics_enabled=False) as page:
        outputs = [state := gr.State(), gr.HTML("opening page"), gr.HTML()]
        page.load(lambda: None, None, outputs)
    sessions.keep_no_pages()
    holder = state_holder.StateHolder()
    holder.set_blocks(page)

    values = ["a key", "drawn photo", gr.update(value="drawn passage")]
    sending = page.postprocess_data(page.fns[0], values, holder["visitor"])
    with ThreadPoolExecutor(1) as pool:  # Playwright may have a loop running in this thread
        sent = pool.submit(asyncio.run, sending).result()

    assert (sent[1], sent[2]["value"]) == ("drawn photo", "drawn passage")
    assert holder["visitor"][state._id] == "a key"
    kept = repr(vars(holder["visitor"]))
    assert "drawn" not in kept and "opening page" not in kept
