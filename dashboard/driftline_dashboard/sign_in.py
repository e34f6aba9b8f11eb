"""The evaluator alone decides whether a token is good, and what it may do."""

import streamlit as st

from driftline_dashboard import api
from driftline_dashboard.parts.blocks import heading, notice
from driftline_dashboard.parts.html import show
from driftline_dashboard.words import t
from driftline_evaluator.api.client import BadInput, HttpApi


def is_admitted() -> bool:
    """Raises Unavailable while the evaluator is down."""
    if api.site().locked and not api.token():
        return False
    try:
        api.get("pipeline/status")
    except BadInput:
        api.use_token("")
        return False
    return True


def ask_for_token() -> None:
    with st.container(width=440):
        heading(t("sign_in.title"), t("sign_in.lead"))
        with st.form("sign-in", border=False):
            given = st.text_input(
                t("sign_in.token"), type="password", autocomplete="current-password"
            ).strip()
            sent = st.form_submit_button(t("sign_in.submit"), type="primary")
        if not sent:
            return
        if _is_accepted(""):
            # It would accept any token, and so let anybody in.
            show(notice("bad", t("sign_in.api_is_open")))
        elif given.isascii() and given.isprintable() and _is_accepted(given):
            api.use_token(given)
            st.rerun()
        else:
            show(notice("bad", t("sign_in.refused")))


def sign_out_button() -> None:
    if api.token():
        st.button(t("sign_in.sign_out"), type="tertiary", on_click=st.session_state.clear)


def _is_accepted(token: str) -> bool:
    try:
        HttpApi(api.site().api_url, token, timeout=30).get("metrics/definitions")
    except BadInput:
        return False
    return True
