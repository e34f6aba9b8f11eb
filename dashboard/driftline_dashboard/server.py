"""Runs Streamlit in this process, on a socket that the caller has bound."""

import contextlib
import socket
from typing import Any

import streamlit as st
import uvicorn
from streamlit.web.bootstrap import load_config_options

from driftline_dashboard.guard import Guard
from driftline_dashboard.site import Site

_OPTIONS: dict[str, Any] = {
    "browser.gatherUsageStats": False,
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "viewer",
    "global.developmentMode": False,
    "logger.level": "error",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,
    "server.baseUrlPath": "",
    "server.enableAgentApi": False,
    "server.enableCORS": True,
    "server.enableStaticServing": False,
    "server.enableXsrfProtection": True,
    "server.fileWatcherType": "none",
    "server.headless": True,
    "server.maxUploadSize": 50,
    "theme.baseFontSize": 15,
    "theme.baseRadius": "8px",
    "theme.headingFontSizes": ["1.7rem", "1.25rem", "1.05rem"],
    "theme.headingFontWeights": [650, 600, 600],
    "theme.showWidgetBorder": True,
    "theme.light.primaryColor": "#2f5fd0",
    "theme.light.backgroundColor": "#ffffff",
    "theme.light.secondaryBackgroundColor": "#f6f7f9",
    "theme.light.textColor": "#1c2330",
    "theme.dark.primaryColor": "#4f7de8",
    "theme.dark.backgroundColor": "#11151c",
    "theme.dark.secondaryBackgroundColor": "#1a202a",
    "theme.dark.textColor": "#e4e8ef",
}


def serve(site: Site, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""

    def script() -> None:
        from driftline_dashboard.app import run

        run(site)

    host, port = listener.getsockname()[:2]
    load_config_options(_OPTIONS | {"server.address": host, "server.port": port})
    app = Guard(st.App(script), any_host=site.locked)
    config = uvicorn.Config(app, log_level="error", access_log=False, timeout_graceful_shutdown=2)
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
