"""Config file sections of the assets stage."""

from driftline_evaluator.section import Section


class AssetsSettings(Section):
    """[assets]"""
