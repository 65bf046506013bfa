"""Outcomes as Markdown tables and as a chart."""

from html import escape

from measure import Figure, Goal, Outcome


def duration(figure: Figure) -> str:
    return (
        f"{figure.seconds:.1f} s"
        if figure.seconds >= 10
        else f"{figure.seconds * 1000:,.{0 if figure.seconds >= 0.01 else 2}f} ms"
    )


def cost(figure: Figure | None) -> str:
    return f"{duration(figure)}, {figure.mebibytes:,.0f} MiB" if figure else ""


def ratio_row(outcome: Outcome, goal: Goal) -> list[str]:
    rival = outcome.rival(goal)
    speed = outcome.peers[rival].seconds / outcome.ours.seconds
    as_time = goal.within is not None or (goal.faster is None and speed < 1.1)

    def ratio(ours: Figure | None) -> str:
        if ours is None:
            return ""
        times = ours.seconds / outcome.peers[rival].seconds
        return f"{times:.2f}× its time" if as_time else f"{1 / times:.1f}× as fast"

    target = ""
    if goal.faster:
        target = f"{goal.faster:g}×, {'met' if speed >= goal.faster else '**missed**'}"
    elif goal.within:
        target = f"{goal.within:g}×, {'met' if 1 / speed <= goal.within else '**missed**'}"
    return [outcome.race.title, rival, ratio(outcome.ours), ratio(outcome.one_thread), target]


def table(heading: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [heading, ["---"] * len(heading), *rows])


def ratios(outcomes: list[Outcome]) -> str:
    rows = [ratio_row(outcome, goal) for outcome in outcomes for goal in outcome.race.goals]
    return table(["job", "against", "partcomb", "on one thread", "target"], rows)


def times(outcomes: list[Outcome]) -> str:
    def peers(outcome: Outcome) -> str:
        return "; ".join(f"{name} {cost(figure)}" for name, figure in outcome.peers.items())

    rows = [[each.race.title, cost(each.ours), cost(each.one_thread), peers(each)] for each in outcomes]
    return table(["job", "partcomb", "on one thread", "others"], rows)


def chart(outcomes: list[Outcome]) -> str:
    """A group of bars for each race, scaled to its slowest."""
    left, longest, step = 130, 480, 20
    shapes, y = [], 4
    for outcome in outcomes:
        y += step + 6
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(outcome.race.title.replace("`", ""))}</text>')
        figures = {"partcomb": outcome.ours, **outcome.peers}
        slowest = max(figure.seconds for figure in figures.values())
        for name, figure in sorted(figures.items(), key=lambda entry: entry[1].seconds):
            y += step
            width, colour = round(figure.seconds / slowest * longest), "#1a66b3" if name == "partcomb" else "#b3b9c2"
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
