"""Figures as a Markdown table and as a chart."""

from collections.abc import Iterator
from html import escape

from measure import OURS, Figure
from race import Goal, Race

Outcome = tuple[Race, dict[str, Figure]]
MANY_CORES = 32


def duration(figure: Figure) -> str:
    if figure.seconds >= 1:
        return f"{figure.seconds:.{2 if figure.seconds < 10 else 1}f} s"
    return f"{figure.seconds * 1000:.{0 if figure.seconds >= 0.01 else 2}f} ms"


def cost(figure: Figure) -> str:
    return f"{duration(figure)}, {figure.mebibytes:,.0f} MiB"


def verdict(target: str, is_met: bool) -> str:
    return f"{target}, {'met' if is_met else '**missed**'}"


def estimate(speed_on_two: float) -> str:
    """Amdahl's law, with all that a second thread fails to gain counted as serial."""
    if speed_on_two >= 2:
        return "too noisy for an estimate"
    serial = min(2 / speed_on_two - 1, 1)
    return f"{serial:.0%} serial; estimate for {MANY_CORES} cores: {1 / (serial + (1 - serial) / MANY_CORES):.1f}×"


def speed_cells(race: Race, figures: dict[str, Figure], goal: Goal) -> list[str]:
    rival = min(race.rivals(goal), key=lambda name: figures[name].seconds)
    if goal.shuffled:
        share = (figures[OURS].shuffled or 0) / (figures[rival].shuffled or 1)
        return ["", f"shuffles {share:.1%} of the bytes", verdict(f"{goal.shuffled:.0%}", 0 < share <= goal.shuffled)]
    speed = figures[rival].seconds / figures[OURS].seconds
    as_time = goal.within is not None or (goal.faster is None and speed < 1.1)
    result = f"{1 / speed:.2f}× its time" if as_time else f"{speed:.1f}× as fast"
    if goal.extrapolate:
        result += f"; {estimate(speed)}"
    target = ""
    if goal.faster:
        target = verdict(f"{goal.faster:g}×", speed >= goal.faster)
    elif goal.within:
        target = verdict(f"{goal.within:g}×", 1 / speed <= goal.within)
    return [f"{rival}: {cost(figures[rival])}", result, target]


def memory_cells(limit: float, ours: Figure) -> list[str]:
    result, target, is_met = f"holds {ours.mebibytes:,.0f} MiB", f"{limit:,.0f} MiB", ours.mebibytes <= limit
    if ours.spill_share is not None:
        result += f", spills {ours.spill_share:.2f}× the input"
        target, is_met = f"{target} and 2×", is_met and ours.spill_share <= 2
    return ["", result, verdict(target, is_met)]


def rows(race: Race, figures: dict[str, Figure]) -> Iterator[list[str]]:
    results = [speed_cells(race, figures, goal) for goal in race.goals]
    if race.peak_within:
        results.append(memory_cells(race.peak_within, figures[OURS]))
    job = [race.title.replace("|", r"\|"), cost(figures[OURS])]
    for cells in results or [["", "", ""]]:
        yield job + cells
        job = ["", ""]


def table(outcomes: list[Outcome], has_targets: bool = True) -> str:
    heading = ["job", "partcomb", "against", "result", "target"]
    body = [row for outcome in outcomes for row in rows(*outcome)]
    if not has_targets:
        heading, body = heading[:-1], [row[:-1] for row in body]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, ["---"] * len(heading), *body])


def chart(outcomes: list[Outcome]) -> str:
    """A group of bars for each race, scaled to its slowest."""
    left, longest, step = 130, 480, 20
    shapes, y = [], 4
    for race, figures in outcomes:
        y += step + 6
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(race.title.replace("`", ""))}</text>')
        slowest = max(figure.seconds for figure in figures.values())
        for name, figure in sorted(figures.items(), key=lambda entry: entry[1].seconds):
            y += step
            width, colour = round(figure.seconds / slowest * longest), "#1a66b3" if name == OURS else "#b3b9c2"
            shapes += [
                f'<text x="{left - 8}" y="{y}" text-anchor="end">{escape(name)}</text>',
                f'<rect x="{left}" y="{y - 12}" width="{width}" height="15" fill="{colour}"/>',
                f'<text x="{left + width + 6}" y="{y}">{duration(figure)}</text>',
            ]
    size = f'width="{left + longest + 90}" height="{y + step}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
            "<title>Wall time of partcomb and its peers; shorter is better</title>",
            f'<rect {size} fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
