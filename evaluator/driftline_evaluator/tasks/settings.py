"""Config file sections of the tasks stage."""

from driftline_evaluator.section import Section


class TasksSettings(Section):
    """[tasks]"""
