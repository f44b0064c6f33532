"""A class as its teacher sees it: who has mastered what, and whom to look at next."""

from frtkt_core.classroom.aliases import Aliases
from frtkt_core.classroom.lists import ActionList, action_lists
from frtkt_core.classroom.room import BANDS, Classroom, ClassSettings

__all__ = ["BANDS", "ActionList", "Aliases", "ClassSettings", "Classroom", "action_lists"]
