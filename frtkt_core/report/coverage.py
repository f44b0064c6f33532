"""How much of a log a saved model knows, in words."""

from frtkt_core.errors import counted, quoted
from frtkt_core.logs import Log
from frtkt_core.models.model import Model


def coverage(model: Model, log: Log, used: bool = True) -> str:
    unseen, skills = model.unseen_skills(log), len(log.skills)
    known = f"The model knows {skills - len(unseen):,} of the log's {counted(skills, 'skill')}."
    if model.simulated:
        known = f"It was fitted to simulated data. {known}"
    if not used:
        return f"{known} That is too few, so the class's bands come from a fit to this log instead."
    return f"{known} These get its pooled parameters: {quoted(unseen, 4)}." if unseen else known
