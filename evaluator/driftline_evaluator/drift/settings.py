"""Config file sections of the drift stage."""

from driftline_evaluator.section import Section


class DriftSettings(Section):
    """[drift]"""


class NotifySettings(Section):
    """[notify]"""
