"""What drove a change."""

import asyncio
from dataclasses import dataclass
from decimal import Decimal

from core.analysis.change import Pair, figure, movement, pair_of, share, signed
from core.analysis.drivers import Driver, change_of, fit, of_ratio, of_sum
from core.errors import Refusal
from core.features.analyses.study import Found, Split, Study, group_name, table_of
from core.missions.results import Words
from core.rendering.chart import Chart
from core.rendering.formats import NumberStyle
from core.semantic.answer_shape import AnswerShape, Measure
from core.semantic.words import listed, sentence, spoken

_MOST_DIMENSIONS = 10
_MOST_BARS = 10
_TELLING = 0.2
_ZERO = Decimal(0)


@dataclass(frozen=True)
class Explanation:
    dimension: str
    drivers: list[Driver]
    adds_up: bool
    now: Decimal | None
    before: Decimal | None

    @property
    def fit(self) -> float:
        return fit(self.drivers) if self.adds_up else -2

    @property
    def lead(self) -> str:
        first = self.drivers[0]
        part = share(first.contribution / change_of(self.drivers))
        return f"{group_name(first.group)} ({spoken(self.dimension)}, {part})"


async def explanations(study: Study, pair: Pair) -> list[Explanation]:
    """One for each dimension, the most telling first."""
    tried = (_explain(study, pair, name) for name in study.dimensions()[:_MOST_DIMENSIONS])
    outcomes = await asyncio.gather(*tried, return_exceptions=True)
    failures = [each for each in outcomes if isinstance(each, BaseException)]
    found = [each for each in outcomes if isinstance(each, Explanation)]
    if fatal := [each for each in failures if not found or not isinstance(each, Refusal)]:
        raise fatal[0]
    return sorted(found, key=lambda each: -each.fit)


def leads(found: list[Explanation]) -> list[str]:
    return [each.lead for each in found if each.fit > _TELLING][:3]


async def explain_change(study: Study) -> Found:
    metric, style = study.metric, study.style(study.metric)
    name, pair = spoken(metric.name), pair_of(study.scope.period or "last month", study.view.calendar)
    best, *others = await explanations(study, pair)
    if not best.drivers or best.now is None or best.before is None:
        raise Refusal(f"This needs figures for {name} in both periods ({pair.label}). Name another period.")
    by, change = spoken(best.dimension), best.now - best.before
    overall = f"{name} {movement(best.now, best.before, style)} ({pair.label})"
    headline, findings = sentence(overall), []
    if not best.adds_up:
        findings.append(f"{sentence(name)} cannot be added up by {by}, so each group's change is its own, not a share.")
    elif change:
        first = best.drivers[0]
        most = f"By {by}, {group_name(first.group)} contributed most ({signed(first.contribution, style)})"
        headline = f"{most} as {overall}"
        findings += _shares(best, change, style)
        if metric.ratio:
            mix = sum((driver.mix for driver in best.drivers), _ZERO)
            findings.append(
                f"Rates within each {by} account for {signed(_tidy(change - mix), style)}, "
                f"and the shifting mix between them for {signed(_tidy(mix), style)}."
            )
        if also := leads(others):
            findings.append(f"Split other ways, the change lies mostly in {listed(also)}.")
        elif others and best.fit <= _TELLING:
            findings.append(
                f"No small group accounts for the change, in any of the {len(others) + 1} dimensions tried."
            )

    moved, measure = f"change in {name}", study.measure(metric)
    measures = {moved: Measure(metric.format, best.adds_up), "this period": measure, "period before": measure}
    rows = [(group_name(d.group), d.contribution, d.now, d.before) for d in _largest(best)]
    if best.adds_up and (rest := sum(bool(d.contribution) for d in best.drivers) - sum(bool(r[1]) for r in rows)):
        rows.append((f"All {rest:,} others", change - sum(row[1] for row in rows), None, None))
    unit = ", in percentage points" * (metric.format == "percent")
    return Found(
        table_of({best.dimension: "VARCHAR"} | dict.fromkeys(measures, "DOUBLE"), rows),
        AnswerShape(f"{sentence(moved)} by {by}{unit}", pair.label, measures=measures),
        Chart(type="horizontal_bar", x=best.dimension, y=(moved,)),
        Words(f"{headline}.", (*findings, *study.caveats(pair))),
    )


def _shares(best: Explanation, change: Decimal, style: NumberStyle) -> list[str]:
    first, last = best.drivers[0], best.drivers[-1]
    part = first.contribution / change
    size = f"{share(part)} of the change" if part <= 1 else "more than the whole change"
    told = f"{group_name(first.group)} went from {figure(first.before, style)} to {figure(first.now, style)}"
    if first.before is None:
        told = f"{group_name(first.group)} appeared in this period"
    against = f" {group_name(last.group)} pulled the other way, with {signed(last.contribution, style)}."
    return [f"{told}, which makes {size}.{against * (last.contribution / change < Decimal('-0.05'))}"]


def _largest(best: Explanation) -> list[Driver]:
    kept = sorted(best.drivers, key=lambda driver: -abs(driver.contribution))
    kept = [driver for driver in kept if driver.contribution or driver.now] or kept
    kept = kept if len(kept) <= _MOST_BARS + 1 else kept[:_MOST_BARS]
    return [driver for driver in best.drivers if driver in kept]


def _tidy(value: Decimal) -> Decimal:
    """Without the last digits that division leaves."""
    return round(value, 10)


async def _explain(study: Study, pair: Pair, dimension: str) -> Explanation:
    metric = study.metric
    names = list(dict.fromkeys((metric.name, *(metric.ratio or ()))))
    now, before = await asyncio.gather(*(study.split(names, span.label, dimension) for span in (pair.now, pair.before)))
    parts = range(1, len(names)) if metric.ratio else range(1)
    countable = all(study.starts_at_zero(study.view.layer.metrics[names[at]]) for at in parts)
    adds_up = countable and all(_adds_up(side, at) for side in (now, before) for at in parts)
    if metric.ratio and adds_up and now.totals[-1] and before.totals[-1]:
        new, old = ({g: (f[1] or _ZERO, f[-1] or _ZERO) for g, f in side.groups.items()} for side in (now, before))
        return Explanation(dimension, of_ratio(new, old), True, now.totals[0], before.totals[0])
    values = [{group: f[0] for group, f in side.groups.items() if f[0] is not None} for side in (now, before)]
    if not study.starts_at_zero(metric):  # a missing average is not an average of zero
        values = [{g: v for g, v in side.items() if g in values[0] and g in values[1]} for side in values]
    return Explanation(dimension, of_sum(*values), adds_up and not metric.ratio, now.totals[0], before.totals[0])


def _adds_up(split: Split, at: int) -> bool:
    """A distinct count does where nothing falls in two groups, which only the figures can tell."""
    figures = [each[at] or _ZERO for each in split.groups.values()]
    return abs(sum(figures) - (split.totals[at] or _ZERO)) <= sum(map(abs, figures)) * Decimal("1e-9")
