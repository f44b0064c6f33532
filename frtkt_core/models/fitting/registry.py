"""What a model's name means: a base, an evidence table, or a regression on the two."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from frtkt_core.arrays import Floats
from frtkt_core.errors import InputError, quoted
from frtkt_core.evidence import TABLES
from frtkt_core.log import Log
from frtkt_core.models.combination import Combination
from frtkt_core.models.external import External
from frtkt_core.models.fitting.bases import BASES, Base
from frtkt_core.models.fitting.fold import Fold
from frtkt_core.models.fitting.protocols import Fitted
from frtkt_core.models.settings import Settings

ALWAYS = ("mean", "frt", "kt", "kt_recalibrated", "combined", "kt_history", "kt_history+frt")
FEWEST_TO_TRAIN = 4
_MISSING = {
    "problem": "names of problems",
    "response_time": "response times",
    "hints": "counts of hints",
    "attempts": "counts of attempts",
    "prediction": "predictions of your own",
}


@dataclass(frozen=True)
class ModelSpec:
    """A model as its name gives it: a base, a table, or both.

    A `control` is the same model with time taken out: the table's bins merged, or no table. The
    base is one of `BASES`, unless it is the user's `own`.
    """

    base: str | None = None
    table: str | None = None
    control: bool = False
    own: Base | None = None

    @classmethod
    def of_own(cls, name: str, predicted: Floats) -> "ModelSpec":
        """The user's own model, from its prediction of each of a split's answers."""
        return cls(name, own=Base(name, "The user's own predictions.", External(predicted)))

    @property
    def source(self) -> Base:
        """Its base, which it must have."""
        return self.own or BASES[str(self.base)]

    @property
    def plain(self) -> "ModelSpec":
        """Its base alone."""
        return ModelSpec(self.base, own=self.own)

    @classmethod
    def named(cls, name: str) -> "ModelSpec":
        if name not in _BY_NAME:
            raise InputError(
                f"There is no model {quoted([name])}. Give a base ({', '.join(BASES)}), a table "
                f"({', '.join(TABLES)}), or base+table, such as logistic+frt."
            )
        return _BY_NAME[name]

    @property
    def name(self) -> str:
        name = "+".join(filter(None, (self.base, self.table)))
        if self.control:
            return name + ("_control" if self.table else "_recalibrated")
        return "combined" if name == "kt+frt" else name

    @property
    def label(self) -> str:
        if self.name == "combined":
            return "Combined"
        parts = [self.source.label] if self.base else []
        parts += [TABLES[self.table].label] if self.table else []
        if self.control:
            return " + ".join(parts) + (", no time" if self.table else ", recalibrated")
        return " + ".join(parts)

    @property
    def against(self) -> "ModelSpec | None":
        """The model that this one must beat to have shown anything."""
        if self.control or self.base == "mean":
            return None
        if self.table and TABLES[self.table].has_own_control:
            return replace(self, control=True)
        if self.base and self.table:
            return replace(self.plain, control=not self.source.calibrated)
        return ModelSpec(self.source.against if self.base else "mean")

    @property
    def on_a_base(self) -> "ModelSpec":
        """This model if it has a base, and otherwise its table combined with KT."""
        return self if self.base else replace(self, base="kt")

    @property
    def slow(self) -> bool:
        return self.base is not None and self.source.slow

    @property
    def needs(self) -> tuple[str, ...]:
        base, table = BASES.get(self.base or ""), TABLES.get(self.table or "")
        return (*(base.needs if base else ()), *(table.needs if table else ()))

    @property
    def uses_time(self) -> bool:
        return "response_time" in self.needs

    @property
    def tests_time(self) -> bool:
        """Whether time is what it adds to the model that it is tested against."""
        table = self.table and TABLES[self.table]
        return not self.control and (table.uses_time if table else self.uses_time)

    def obstacle(self, log: Log, trainers: int, called: str = "log") -> str | None:
        """Why the log cannot support this model, if it cannot."""
        needs = self.needs
        if missing := [column for column in dict.fromkeys(needs) if not log.has(column)]:
            return (
                f"The {called} has no {' or '.join(_MISSING[column] for column in missing)}. "
                "If the file has such a column, choose it among the log's columns."
            )
        if "prediction" in needs and (unusable := (~log.answers["prediction"].between(0, 1)).sum()):
            return f"{unusable:,} answers lack a prediction from 0 to 1. Give one for every answer."
        if self.slow and trainers < FEWEST_TO_TRAIN:
            return (
                f"It needs {FEWEST_TO_TRAIN} students to train on in each fold. Add more students."
            )
        return None

    @property
    def inputs(self) -> list["ModelSpec"]:
        """The models that it is a regression on, if any, in the order that `Combination` takes."""
        if not (self.base and (self.table or self.control)):
            return []
        inputs = [self.plain]
        if self.table:
            inputs.append(replace(self, base=None, own=None))
            if TABLES[self.table].has_own_control and not self.control:
                inputs.append(ModelSpec(table=self.table, control=True))
        return inputs

    def fit(self, fold: Fold, settings: Settings) -> dict[str, Fitted | Combination]:
        """Fit the model, and return it by name, after any models that it is a regression on."""
        parts, combination, _ = self._fit(fold, settings)
        return {**parts, self.name: combination} if combination else {**parts}

    def predict(self, fold: Fold, settings: Settings) -> tuple[Floats, int]:
        """Predictions for the fold's held-out answers, and the number of parameters."""
        parts, combination, predicted = self._fit(fold, settings)
        # A timeless twin follows from its table, and adds no parameter.
        size = sum(part.size(fold.log) for part in list(parts.values())[:2])
        if combination:
            held_out = {name: values[fold.test] for name, values in predicted.items()}
            return combination.combine(held_out), size + combination.coefficients
        if self.base:
            return self.source.held_out(fold, settings), size
        return parts[self.name].predict(fold.binned(settings))[fold.test], size

    def _fit(
        self, fold: Fold, settings: Settings
    ) -> tuple[dict[str, Fitted], Combination | None, dict[str, Floats]]:
        """Its parts, any regression on them, and what they predicted for that regression."""
        parts: dict[str, Fitted] = {}
        predicted: dict[str, Floats] = {}
        for each in self.inputs or [self]:
            if each.base:
                parts[each.name] = each.source.fitted(fold, settings)
            elif each.table:
                parts[each.name] = fold.table(each.table, settings, each.control)
        for each in self.inputs:
            if each.base:
                predicted[each.name] = each.source.predict_all(fold, settings)
            else:
                predicted[each.name] = parts[each.name].predict(fold.binned(settings))
        if not predicted:
            return parts, None, predicted
        return parts, Combination.fit(predicted, fold.log.correct, fold.train), predicted


COMBINABLE = tuple(name for name in BASES if name != "mean")
_WITH_TABLES = [ModelSpec(base, table) for base in (None, *COMBINABLE) for table in TABLES]
_BY_NAME = {
    **{name: ModelSpec(base=name) for name in BASES},
    **{each.name: each for recipe in _WITH_TABLES for each in (recipe, recipe.against) if each},
    "kt+frt": ModelSpec("kt", "frt"),
}


def model_label(name: str) -> str:
    """The label that users see for the model of this name. The user's own keeps its name."""
    if is_ours(name):
        return _BY_NAME[name].label
    return name.replace("+frt", " + FRT").replace("_recalibrated", ", recalibrated")


def is_ours(name: str) -> bool:
    """Whether a name is that of one of our models."""
    return name in _BY_NAME


def with_controls(names: Iterable[str], own: Iterable[ModelSpec] = ()) -> dict[str, ModelSpec]:
    """The models asked for, and all that are needed to judge them."""
    recipes = {name: ModelSpec.named(name) for name in ALWAYS}
    for asked in (*map(ModelSpec.named, names), *own):
        joined = asked.on_a_base
        for needed in (joined.plain.against, joined.plain, joined.against, asked.against):
            if needed:
                recipes[needed.name] = needed
        recipes[asked.name] = asked
        if joined != asked:
            recipes[joined.name] = joined
    return recipes
