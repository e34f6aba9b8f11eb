"""Which Skill folders belong with the histories being read."""

from pathlib import Path

from driftline_evaluator.assets.skill_folders import SkillFolder, project_skill_folders, user_skill_folders
from driftline_evaluator.histories.places import agent_homes
from driftline_evaluator.model.transcripts import Transcript


class LocalSkills:
    """This machine's Skills say nothing about a history that was copied here from another."""

    def __init__(self) -> None:
        self._homes = agent_homes()
        self._seen: set[tuple[str, str]] = set()

    def new_folders(self, path: Path, transcript: Transcript) -> list[SkillFolder]:
        """The folders that apply to a session read from `path`, each only the first time."""
        app, workspace = transcript.app, transcript.workspace
        home = self._homes.get(transcript.source)
        if (
            not home
            or (app, workspace) in self._seen
            or not path.resolve().is_relative_to(home.folder.resolve())
        ):
            return []
        folders = [] if (app, "") in self._seen else user_skill_folders(home)
        self._seen |= {(app, ""), (app, workspace)}
        return folders + project_skill_folders(home, workspace)
