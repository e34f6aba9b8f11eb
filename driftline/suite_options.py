"""Flags that the commands on eval sets share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer


class Language(StrEnum):
    EN = "en"
    ZH = "zh"

    @property
    def code(self) -> Literal["en", "zh"]:
        return "zh" if self is Language.ZH else "en"


class ReplayMode(StrEnum):
    FROZEN = "frozen"
    LIVE = "live"

    @property
    def mode(self) -> Literal["frozen", "live"]:
        return "live" if self is ReplayMode.LIVE else "frozen"


SuiteFile = Annotated[Path, typer.Argument(metavar="SUITE", help="An eval set: xlsx, CSV, JSONL or YAML.")]
ContractFile = Annotated[
    Path | None, typer.Option("--contract", metavar="FILE", help="The contract; by default suites.contract.")
]
ReportLanguage = Annotated[
    Language | None, typer.Option("--language", help="By default, that of the questions.")
]
Replay = Annotated[
    ReplayMode,
    typer.Option(
        "--replay", help="frozen sends a case's recorded context; live leaves retrieval to the system."
    ),
]
