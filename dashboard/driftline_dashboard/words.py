"""The wording, from one catalogue for each language."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import streamlit as st

from driftline_dashboard import address

LANGUAGES = {"en": "English", "zh": "中文"}


@cache
def catalogue(language: str) -> dict[str, str]:
    sections = tomllib.loads((files("driftline_dashboard") / f"catalogue/{language}.toml").read_text("utf-8"))
    return {f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()}


def language() -> str:
    """The URL's, or else the browser's."""
    if (chosen := address.read("lang")) in LANGUAGES:
        return chosen
    return "zh" if (st.context.locale or "").startswith("zh") else "en"


def t(key: str, /, **values: object) -> str:
    """A `count` of 1 takes the text KEY_one, where there is one.

    Streamlit reads labels as Markdown, so a text for a widget must be given no recorded value.
    """
    texts = catalogue(language())
    if values.get("count") == 1 and f"{key}_one" in texts:
        key += "_one"
    return texts[key].format(**values)


def term(section: str, name: str) -> str:
    """The word for one of the API's names. One that a newer evaluator or a user added is spelt out."""
    return catalogue(language()).get(f"{section}.{name}") or name.replace("_", " ").capitalize()


def translated(record: Mapping[str, str], field: str) -> str:
    """A field that the API gives in both languages."""
    return record.get(f"{field}_{language()}") or record[field]
