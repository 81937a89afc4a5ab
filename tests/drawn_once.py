"""Hundreds of scenarios ask for the same few charts, so the workers that they share draw each only once."""

import pickle

from core.rendering import drawing


def remember_charts():
    """A warm-up. The key is all that the chart is drawn from."""
    draw, drawn = drawing.draw_chart, {}

    def draw_once(*arguments):
        if (key := pickle.dumps(arguments)) not in drawn:
            drawn[key] = draw(*arguments)
        return drawn[key]

    drawing.draw_chart = draw_once
