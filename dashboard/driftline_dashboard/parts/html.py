"""HTML in which every string is text. Recorded text reaches a page only through here, never as Markdown."""

from collections.abc import Iterable
from typing import TypeAlias

import streamlit as st
from markupsafe import Markup, escape

Content: TypeAlias = "str | int | Iterable[Content] | None"


def tag(name: str, *content: Content, **attributes: object) -> Markup:
    """`name` may carry classes, as in div.card. An attribute that is None or False is left out."""
    element, *classes = name.split(".")
    given = {"class": " ".join(filter(None, classes)) or None, **attributes}
    written = Markup().join(
        Markup(' {}="{}"').format(key.replace("_", "-"), value)
        for key, value in given.items()
        if value is not None and value is not False
    )
    return Markup("<{0}{1}>{2}</{0}>").format(element, written, joined(content))


def joined(content: Content, separator: str = "") -> Markup:
    if content is None:
        return Markup()
    if isinstance(content, str | int):
        return escape(content)
    return escape(separator).join(filter(None, map(joined, content)))


def link(url: str, *content: Content, style: str = "") -> Markup:
    """To a place in the dashboard; static/links.js follows it without a reload."""
    return tag(f"a.go.{style}", *content, href=url)


def show(*content: Content) -> None:
    st.html(str(tag("div.dl", *content)))
