"""One run of the dashboard for one viewer."""

import streamlit as st

from driftline_dashboard.site import Site


def show(site: Site) -> None:
    st.title("Driftline")
