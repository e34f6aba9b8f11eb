"""Config file sections of the judge stage."""

from driftline_evaluator.section import Section


class JudgeSettings(Section):
    """[judge]"""
