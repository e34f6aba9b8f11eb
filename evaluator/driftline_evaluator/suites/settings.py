"""Config file sections of the suites stage."""

from pydantic import Field

from driftline_evaluator.section import ConfigPath, Section


class SuitesSettings(Section):
    """[suites]"""

    contract: ConfigPath | None = Field(None, description="The contract file, for live traffic and `check`.")
