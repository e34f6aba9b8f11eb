"""Config file sections of the ingest stage."""

from driftline_evaluator.section import Section


class PrivacySettings(Section):
    """[privacy]"""


class PricesSettings(Section):
    """[prices]"""
