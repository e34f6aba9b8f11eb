"""Config file sections of the suites stage."""

from driftline_evaluator.section import Section


class SuitesSettings(Section):
    """[suites]"""
