"""Config file sections of the operations stage."""

from driftline_evaluator.section import Section


class RetentionSettings(Section):
    """[retention]"""
