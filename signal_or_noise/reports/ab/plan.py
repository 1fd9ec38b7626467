"""How many users a test needs, what it can find, and when it ends."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from signal_or_noise.datasets import Dataset, Source, call
from signal_or_noise.figures.ab import lift_by_week
from signal_or_noise.reports.ab import words
from signal_or_noise.reports.ab.formulas import formulas_blocks
from signal_or_noise.reports.blocks import (
    Block,
    Chart,
    Column,
    Folded,
    Grid,
    KeyFigure,
    LogEntry,
    Note,
    Report,
    Verdict,
)
from signal_or_noise.reports.numbers import p_value, percent
from signal_or_noise.reports.snippets import snippet
from stats_core import InputError, ab
from stats_core.ab.planning import LONGEST_WEEKS, Sizing
from stats_core.messages import Message, labelled, msg, plural, sentences

# The relative lifts that people plan for.
_PLAUSIBLE = (0.01, 0.5)


def plan_report(
    design: ab.Design,
    past: ab.History | None = None,
    data: Dataset | None = None,
    pinned: Sequence[ab.Design] = (),
) -> Report:
    """`past` is what the design took from the history file `data`. `pinned` are shown beside it."""
    plan = ab.plan(design)
    is_rate = design.spread is None
    lift = spelled(plan, plan.lift)
    first: list[Block] = [*_remedies(plan), *(_history(past) if past else ())]
    later: list[Block] = [*_other_reading(plan), *_costs(plan)]
    if pinned:
        first.append(_scenarios(plan, pinned))
    if any(week.lift for week in plan.by_week):
        first.append(
            Chart(msg("The longer it runs, the smaller the change it can find"), partial(lift_by_week, plan))
        )
    if design.looks > 1:
        later.append(_looks(plan))
    if plan.by_week:
        later.append(Folded(msg("Week by week"), [_by_week(plan)]))
    if is_rate and design.solve == "users" and not design.no_worse:
        with suppress(InputError):  # another formula's size may be past the limit
            later.append(
                Folded(msg("Why do other calculators disagree?"), formulas_blocks(design), page_only=True)
            )
    expected = KeyFigure(msg("Expected users"), round(plan.expected_total), msg("if the lift is real"))
    return Report(
        title=msg("A/B test plan"),
        verdict=_verdict(plan, lift),
        figures=[expected] if design.looks > 1 else [],
        blocks=[*first, *later],
        method=list(_method(plan)),
        settings=[
            (msg("Acceptable loss") if design.no_worse else msg("Minimum detectable effect"), lift),
            *([] if is_rate else [(msg("Standard deviation"), design.spread)]),
            (msg("Power"), percent(plan.power, 4)),
            *words.design_settings(design),
            (msg("New users per day"), design.daily_users),
            (msg("Share of traffic"), percent(design.traffic, 4)),
            (msg("Start date"), design.first_day),
        ],
        sources=[data] if data else [],
        result=plan,
        snippet=snippet(
            **{f"pinned_{at}": call("ab.plan", words.design_code(each)) for at, each in enumerate(pinned, 1)},
            design=words.design_code(design),
            result=call("ab.plan", Source("design")),
        ),
        log_entry=LogEntry(lift=lift, start=design.first_day, end=plan.end),
    )


def spelled(plan: ab.Plan | Sizing, lift: float) -> Message:
    """A lift of this size, in the plan's direction, both ways."""
    return words.both_ways(plan.baseline, lift * plan.design.direction, plan.design.spread is None)


def _verdict(plan: ab.Plan, lift: Message) -> Verdict:
    design = plan.design
    values = {"total": plan.total, "lift": lift, "power": words.chance(plan.power)}
    if design.no_worse:
        promise = msg(
            "If nothing really changes, the test has a power of {power} to rule out {lift}.", **values
        )
    else:
        promise = msg("If the real change is {lift}, the test finds it {power} of the time.", **values)
    timing = msg("Run it for {weeks}.", weeks=words.weeks(plan.weeks)) if plan.weeks else None
    if plan.weeks and plan.end:
        timing = msg("Run it for {weeks}, until {end}.", weeks=words.weeks(plan.weeks), end=plan.end)
    if design.solve != "users":
        if design.no_worse:
            text = msg("With {total} users, the test has a power of {power} to rule out {lift}.", **values)
        else:
            text = msg("With {total} users, the test finds {lift} {power} of the time.", **values)
        if plan.power < design.power - 0.01:
            return Verdict(
                text, "caution", msg("That is a gamble: run it longer, or aim for a larger change.")
            )
        return Verdict(text, detail=timing)
    if len(set(plan.groups)) == 1:
        size = msg(
            "You need a sample size of {users} users per group, {total} in all.",
            users=plan.groups[0],
            total=plan.total,
        )
    else:
        size = msg(
            "You need a sample size of {total} users in all, split {groups}.",
            total=plan.total,
            groups=plan.groups,
        )
    if plan.out_of_reach:
        timing = msg("That is out of reach: it would take {weeks}.", weeks=words.weeks(plan.weeks or 0))
    return Verdict(sentences(size, timing), "caution" if plan.out_of_reach else "neutral", promise)


def _scenarios(plan: ab.Plan, pinned: Sequence[ab.Design]) -> Block:
    plans = [(msg("Pinned {n}", n=at), ab.plan(each)) for at, each in enumerate(pinned, 1)]
    if plan.design not in pinned:
        plans.append((msg("Now"), plan))
    unusual = [_unusual_settings(each.design) for _, each in plans]
    headings = [msg("Scenario"), msg("Sample size"), msg("Weeks"), msg("Minimum detectable effect")]
    headings += [msg("Power"), msg("Groups"), msg("Users a day")]
    rows = [
        (
            *(name, each.total, each.weeks, spelled(each, each.lift), words.chance(each.power)),
            *(len(each.groups), round((each.design.daily_users or 0) * each.design.traffic), settings),
        )
        for (name, each), settings in zip(plans, unusual, strict=True)
    ]
    last = msg("Other settings") if any(unusual) else None
    return Grid.of(msg("Scenarios side by side"), [*headings, last], rows)


def _unusual_settings(design: ab.Design) -> Message | None:
    usual = words.design_settings(ab.Design(higher_is_better=design.higher_is_better))
    settings = [labelled(*each) for each in words.design_settings(design) if each not in usual]
    settings += [msg("Non-inferiority")] * design.no_worse
    return sentences(*(msg("{value}.", value=each) for each in settings)) if settings else None


def _remedies(plan: ab.Plan) -> Iterator[Note]:
    if not plan.out_of_reach:
        return
    lift = next((week.lift for week in plan.by_week if week.week == LONGEST_WEEKS), None)
    values = {"weeks": words.weeks(LONGEST_WEEKS), "daily": plan.daily_users_needed}
    if lift:
        text = msg(
            "To finish within {weeks}, aim for {lift} or more, or get {daily} new users a day.",
            lift=spelled(plan, lift),
            **values,
        )
    else:
        text = msg("To finish within {weeks}, you would need {daily} new users a day.", **values)
    traffic = msg("Giving the test all your traffic would also help.") if plan.design.traffic < 1 else None
    yield Note(sentences(text, traffic), "caution")


def _history(past: ab.History) -> Iterator[Note]:
    if past.daily_users:
        text = msg(
            "New users per day is the median of “{column}” over its last {days} days. "
            "It must count each person only once, not on every day that they return.",
            column=past.column,
            days=past.count,
        )
    else:
        text = msg(
            "The baseline comes from “{column}” for {users} users.", column=past.column, users=past.count
        )
    blanks = msg("Blanks are left out ({count}).", count=past.blanks) if past.blanks else None
    yield Note(sentences(text, blanks))
    if past.extremes:
        text = plural(
            "One outlier causes {share:.0%} of the variance. With values capped at {cap}, the same "
            "absolute lift needs {size:.0%} of the sample size.",
            "{n} outliers cause {share:.0%} of the variance. With values capped at {cap}, the same "
            "absolute lift needs {size:.0%} of the sample size.",
            n=past.extremes.users,
            share=past.extremes.share,
            cap=past.extremes.cap,
            size=past.capped_size,
        )
        yield Note(text, "caution")


def _other_reading(plan: ab.Plan) -> Iterator[Note]:
    """A lift of "4%" may mean points or a share of today's rate, and the sizes differ manyfold."""
    design = plan.design
    if design.spread is None and design.solve == "users":
        with suppress(InputError):  # the other reading may be impossible
            other = Sizing(replace(design, relative=not design.relative))
            if not _PLAUSIBLE[0] <= other.lift / other.baseline <= _PLAUSIBLE[1]:
                return
            values = {"lift": spelled(other, other.lift), "total": other.total, "users": max(other.groups)}
            if len(set(other.groups)) == 1:
                yield Note(msg("If you meant {lift}, you need {users} users per group instead.", **values))
            else:
                yield Note(msg("If you meant {lift}, you need {total} users in all instead.", **values))


def _costs(plan: ab.Plan) -> Iterator[Note]:
    for choice, total in plan.savings.items():
        values = {"total": total, "extra": plan.total / total - 1}
        texts = {
            "split": msg("An even split needs {total} users in all; yours needs {extra:.0%} more.", **values),
            "variants": msg(
                "One variant needs {total} users in all; the extra variants add {extra:.0%}.", **values
            ),
            "looks": msg(
                "Without interim checks you need {total} users; the checks add {extra:.1%}.", **values
            ),
        }
        if plan.total > total:
            yield Note(texts[choice])


def _by_week(plan: ab.Plan) -> Block:
    return Grid.of(
        msg("What each week adds"),
        [msg("Weeks"), msg("Users"), msg("Minimum detectable effect"), msg("Power for your lift")],
        [
            (each.week, each.users, each.lift and spelled(plan, each.lift), words.chance(each.power))
            for each in plan.by_week
        ],
    )


def _looks(plan: ab.Plan) -> Block:
    return Grid.of(
        msg("Interim checks: when, and what it takes to stop"),
        [
            msg("Users"),
            msg("Day"),
            Column(msg("Boundary (z)"), ".2f"),
            msg("p-value needed"),
            Column(msg("Chance of stopping here, if the lift is real"), ".0%"),
        ],
        [(look.users, look.day, look.z, p_value(look.p_value), look.chance) for look in plan.looks],
    )


def _method(plan: ab.Plan) -> Iterator[Message]:
    design = plan.design
    if design.spread is not None:
        yield msg(
            "The size comes from the power of the two-sample t-test, with the same spread in each group."
        )
    elif design.no_worse:
        yield msg(
            "The size comes from Farrington and Manning’s formula for a non-inferiority test of two rates."
        )
    else:
        yield msg("The size comes from Fleiss’s formula for two rates, as in R’s power.prop.test.")
    if plan.few_events:
        yield msg(
            "Events will be few, so the readout uses an exact test, and the plan allows for its lower power."
        )
    if design.variants > 1:
        yield msg(
            "Dunnett’s correction keeps the significance level for all the variants. "
            "The power is for each one."
        )
    if design.looks > 1:
        yield msg("The checks are evenly spaced, and share alpha by Lan and DeMets’s spending rule.")
    yield msg(
        "Each user is assigned at random and counted once. Whole weeks give each weekday the same weight."
    )
