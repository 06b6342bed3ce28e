"""Score forecasters on some cases, and print tables of the scores."""

from collections import defaultdict

import numpy as np

from benchmarks.cells import markdown_table
from benchmarks.skill.scorer import Truth, mean_score, score_interval

NOT_RUN = "-"


class Scoreboard:
    """Each forecaster's sums by year, for each row: one variable of one case.

    `forecasters` maps a name to a function of a case, which gives a Forecast, or None if it cannot
    run here. A group is a label with the rows that its score is the mean of.
    """

    def __init__(self, cases, forecasters):
        self.rows, self.sums = [], defaultdict(dict)
        for case in cases:
            truth = Truth(case)
            self.rows += [(case.name, variable) for variable in case.variables]
            for name, forecaster in forecasters.items():
                if (forecast := forecaster(case)) is not None:
                    for variable, sums in truth.sums_by_year(forecast).items():
                        self.sums[name][case.name, variable] = sums
        self.names = [name for name in forecasters if name in self.sums]

    def each_row(self):
        return {f"{case}, {variable}": [(case, variable)] for case, variable in self.rows}

    def each_case(self):
        return {case: [row for row in self.rows if row[0] == case] for case, _ in self.rows}

    def value(self, score, name, rows, *, less=None):
        """A forecaster's mean score, perhaps `less` another's. NaN if a row was not run."""
        sums = self._of(name, rows)
        rival = self.value(score, less, rows) if less else 0
        return mean_score(score, sums) - rival if sums else np.nan

    def cell(self, score, name, rows, *, less=None, interval=False):
        value = self.value(score, name, rows, less=less)
        if np.isnan(value):
            return NOT_RUN
        form = "+.3f" if less else ".3f"
        if not interval:
            return format(value, form)
        low, high = score_interval(score, self._of(name, rows), less and self._of(less, rows))
        return f"{value:{form}} ({low:{form}} to {high:{form}})"

    def _of(self, name, rows):
        sums = self.sums[name]
        return [sums[row] for row in rows] if all(row in sums for row in rows) else None


def print_table(title, groups, columns):
    """`columns` maps a heading to a function of a group's rows, which gives the cell."""
    lines = [[label, *(cell(rows) for cell in columns.values())] for label, rows in groups.items()]
    print(f"\n{title}\n\n{markdown_table(['', *columns], lines)}", flush=True)
