"""Format 1 of a model, which held KT, the FRT table and their combination."""

from dataclasses import dataclass

from frtkt_core.bkt.settings import PARAMETERS, Parameters
from frtkt_core.errors import require
from frtkt_core.evidence import CutPoints
from frtkt_core.models.combination import Combination
from frtkt_core.models.fitting.fit_model import fingerprint
from frtkt_core.models.kt import Kt
from frtkt_core.models.serving.lookup import Lookup
from frtkt_core.models.serving.model import Model, Part
from frtkt_core.models.serving.timing import PaperFit
from frtkt_core.models.settings import Settings
from frtkt_core.models.table import TableModel


@dataclass(frozen=True)
class Model1:
    """A model as format 1 saved it."""

    settings: Settings
    skills: dict[str, Parameters]
    pooled: Parameters
    cut_seconds: CutPoints | None
    timing: PaperFit | None
    simulated: bool

    def migrated(self) -> Model:
        """The same model in the present format.

        It matches names exactly, and a problem by its name alone, as format 1 did.
        """
        settings, timing = self.settings, self.timing
        columns = {
            name: tuple(getattr(each, name) for each in self.skills.values()) for name in PARAMETERS
        }
        skills = Lookup({"skill": tuple(self.skills)}, columns)
        parts: dict[str, Part] = {"kt": Kt(skills, self.pooled, (), 4 + settings.bkt.forget, 0)}
        require(
            bool(timing) == bool(self.cut_seconds),
            "It needs both cut points and a table, or neither.",
        )
        if timing:
            require(
                len(timing.table) == len(settings.cuts) + 1, "Its table does not match its cuts."
            )
            parts["frt"] = TableModel("frt", {}, (*timing.table, timing.fallback))
            parts["combined"] = Combination("kt", "frt", None, timing.formula, None)
        return Model(
            parts=parts,
            chance=None,
            next_answer=None,
            kt_of_singles=None,
            keeps_joint_skills=True,
            cuts=settings.cuts,
            cut_seconds=self.cut_seconds,
            previous=settings.previous,
            exact_names=True,
            problems_in_skills=False,
            simulated=self.simulated,
            fingerprint=fingerprint(self.skills, self.pooled, self.cut_seconds, timing),
            settings=settings,
        )
