"""Fitting a `Model`: the usual parts, and any others that the settings ask for."""

import hashlib
import warnings
from collections.abc import Mapping
from itertools import count
from typing import Any

from pydantic_core import to_json

from frtkt_core.bkt import BktFit
from frtkt_core.errors import require
from frtkt_core.evidence import CutPoints
from frtkt_core.models.fitting.bases import BASES, fitted_chance, fitted_next_answer
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.fitting.registry import ModelSpec
from frtkt_core.models.kt import Kt
from frtkt_core.models.ratings import UNCONVERGED, Ratings
from frtkt_core.models.serving.model import Model
from frtkt_core.models.settings import Settings
from frtkt_core.parallel import in_background
from frtkt_core.progress import Progress, silent

USUAL = ("frt", "kt", "combined", "ratings", "ratings_time")


def unsaved(name: str) -> str:
    """Why a file cannot hold this model, or nothing if one can."""
    base = ModelSpec.named(name).base
    return BASES[base].unsaved if base else ""


def fit_on(
    fold: Fold, settings: Settings, progress: Progress = silent, usual: tuple[str, ...] = USUAL
) -> Model:
    """Fit a `Model` to a fold's training answers.

    It has those of the `usual` models that the log can support, and all that the settings name.
    """
    log, trainers = fold.log.where(fold.train), len(fold.trainers)
    recipes = [each for each in map(ModelSpec.named, usual) if not each.obstacle(log, trainers)]
    for name in settings.models:
        require(not unsaved(name), f"{name} cannot be saved. {unsaved(name)} Leave it out.")
        asked = ModelSpec.named(name)
        why = asked.obstacle(log, trainers)
        require(not why, f"{asked.label} cannot be fitted. {why}")
        recipes += [asked, asked.on_a_base]
    recipes, done = list(dict.fromkeys(recipes)), count()

    def fit(recipe: ModelSpec) -> Mapping[str, Any]:
        progress(next(done) / len(recipes), f"Fitting {recipe.label}")
        return recipe.fit(fold, settings)

    def cut_points() -> CutPoints | None:
        if not any(each.uses_time for each in recipes):
            return None
        return fold.pools.cut_points(fold.train, settings.cuts, settings.scale)

    # The ratings take longest, so the rest is done beside them.
    in_background(lambda: ModelSpec("ratings").fit(fold, settings))
    points, fitted = cut_points(), [*map(fit, recipes)]
    parts = {name: part for each in fitted for name, part in each.items()}
    if not all(each.converged for each in parts.values() if isinstance(each, Ratings)):
        warnings.warn(UNCONVERGED, stacklevel=3)
    next_answer = in_background(lambda: fitted_next_answer(fold, settings))
    singles = Kt.of(fold.single_skill_bkt(settings.bkt)) if log.joint_skills else None
    return Model(
        parts=parts,
        chance=fitted_chance(fold, settings),
        next_answer=next_answer.result(),
        kt_of_singles=singles,
        keeps_joint_skills=False,
        cuts=settings.cuts,
        cut_seconds=points,
        previous=settings.previous,
        exact_names=log.audit.match_case,
        problems_in_skills=log.problems_in_skills,
        simulated=log.simulated,
        fingerprint=fingerprint(parts, points, settings.previous),
        settings=settings,
    )


def only_kt(fit: BktFit) -> Model:
    """A `Model` of knowledge tracing alone."""
    log, settings, parts = fit.forest.log, Settings(bkt=fit.settings), {"kt": Kt.of(fit)}
    about = log.audit.match_case, log.problems_in_skills, log.simulated, fingerprint(parts)
    return Model({**parts}, None, None, None, True, settings.cuts, None, "any", *about, settings)


def fingerprint(*contents: object) -> str:
    """A short hash of the contents, which tells one fit from another."""
    return hashlib.sha256(to_json(contents)).hexdigest()[:16]
