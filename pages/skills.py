"""Which skills and problems need mending, and what are each skill's parameters?"""

from frtkt_core.content import check_skills
from frtkt_core.ui import controls, show
from frtkt_core.ui.sections import problems, skills
from frtkt_core.ui.visit import current

visit = current()
study, settings = visit.study, visit.settings
health = visit.result(
    "health",
    settings,
    lambda _: check_skills(study, settings).with_details(),
    "Checking the skills",
)
visit.set_caveat(settings, visit.judged(settings, "cuts", "scale", "previous").after_looking)
show.finding("Skills: which skills and problems need mending?", health.headline, health.detail)
sections = {
    "Findings and parameters": skills.overview,
    "Learning curves": skills.curves,
    "Problems": problems.section,
}
controls.tabs("skills", sections, visit, health)
