"""A plan as a file, to be changed by hand and given back."""

from dataclasses import replace

from frtkt_core.reading import Plan, ReadOptions
from frtkt_core.reading.formats.sources import Source
from frtkt_core.saved.envelope import as_plain, enveloped, opened, validated


def plan_json(plan: Plan) -> str:
    """The text of a plan's file."""
    return enveloped("plan", as_plain(plan))


def load_plan(source: Source) -> ReadOptions:
    """Open a plan's file, and return the reading options that apply the plan."""
    name, version, plain = opened(source, "plan")
    if version == 1:  # which held the options that its plan did not
        options: ReadOptions = validated(name, ReadOptions, plain)
        return replace(options, plan=replace(options.plan, holds_options=True))
    return ReadOptions(plan=validated(name, Plan, plain))
