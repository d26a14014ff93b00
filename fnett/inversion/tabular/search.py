"""The search for rows that meet a goal: random draws, then descent from the most promising ones.

Descent tries many moves at once and needs no slopes, so it serves categories and rules with sharp thresholds.
Where the model is smooth, sequential linear programming then finds the exact nearest row.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fnett.arrays import Floats
from fnett.inversion.tabular.goals import CLOSE, EXACT, Goal
from fnett.inversion.tabular.space import RowSpace
from fnett.numerics.loop import minimise
from fnett.numerics.sequential_lp import sequential_lp

_DRAWS = 2000
_MOVES = 400  # of each random kind, in one step of descent
_MOST_STEPS = 40
_SMALLEST_MOVE = 1e-4  # of an input's range; a smaller gain ends the descent
_PATIENCE = 2
_NICHE = 0.1  # starts differ by this share of some input's range
_PRICES = (0.03, 1e-4)  # of change against a miss: high at first, to find a short way, then next to nothing


@dataclass(frozen=True, order=True)
class Candidate:
    """The better one is less."""

    grade: float
    change: float
    row: Floats = field(compare=False)


@dataclass(frozen=True)
class RowSearch:
    space: RowSpace
    goal: Goal
    rng: np.random.Generator

    def best_of(self, rows: Floats) -> Candidate:
        grades, changes = self._scores(rows)
        best = np.lexsort((changes, grades))[0]
        return Candidate(float(grades[best]), float(changes[best]), rows[best])

    def candidates(self, count: int) -> Iterator[Candidate]:
        """Up to `count` improved rows from different regions, the most promising first."""
        space, starts = self.space, self._draws()
        starts = starts[np.lexsort(self._scores(starts)[::-1])]
        if space.near:
            starts = np.vstack([starts[0], space.each("home"), starts])
        for _ in range(count):
            if len(starts):
                descended = self._descended(self.best_of(starts[:1]))
                slid = self._slid(descended)
                yield self._rounded(self._descended(slid) if slid < descended else descended)
                starts = starts[space.distances(starts, starts[0]).max(axis=1) > _NICHE]

    def _scores(self, rows: Floats) -> tuple[Floats, Floats]:
        """Rounded, so that noise does not pass for a gain."""
        return self.goal.grades(self.space.features(rows)).round(10), self.space.changes(rows).round(10)

    def _draws(self) -> Floats:
        """Near a case, most change only a few inputs."""
        space, rows = self.space, self.space.random(_DRAWS, self.rng)
        if not space.near:
            return rows
        share = max(space.each("free").sum(), 1) ** -self.rng.random((_DRAWS, 1))
        return np.where(self.rng.random(rows.shape) < share, rows, space.each("home"))

    def _descended(self, best: Candidate) -> Candidate:
        failures = 0
        for _ in range(_MOST_STEPS):
            if failures == _PATIENCE or (best.grade <= CLOSE and not self.space.near):
                break
            found = self.best_of(self._neighbours(best.row))
            gained = found.grade < best.grade - _SMALLEST_MOVE or found.change < best.change - _SMALLEST_MOVE
            best, failures = min(best, found), 0 if gained and found < best else failures + 1
        return best

    def _neighbours(self, row: Floats) -> Floats:
        """The row with one input moved, or with changes partly taken back, or with one move of each kind."""
        space, rng, home = self.space, self.rng, self.space.each("home")
        jumps = space.each("is_category") | np.isnan(home)
        changed = np.flatnonzero(space.distances(row, home) * space.near)
        back = np.tile(row, (_MOVES if len(changed) else 0, 1))
        if len(back):
            chosen = np.eye(len(row), dtype=bool)[np.resize(changed, _MOVES)]
            chosen[-_MOVES // 8 :] = ~jumps  # all numbers at once
            shares = np.where(rng.random(_MOVES) < 0.25, 1.0, self._sizes(_MOVES))[:, None]
            back = np.where(chosen, np.where(jumps | (shares == 1), home, row + shares * (home - row)), row)

        moved = np.vstack([np.tile(row, (_MOVES, 1)), rng.permutation(back)])
        lines = np.arange(len(moved))
        inputs = np.resize(rng.permutation(np.flatnonzero(space.each("free"))), len(moved))
        steps = rng.choice([-1, 1], len(moved)) * self._sizes(len(moved)) * space.each("unit")[inputs]
        afresh = space.each("is_category")[inputs] | np.isnan(moved[lines, inputs])
        drawn = space.random(len(moved), rng)[lines, inputs]
        moved[lines, inputs] = np.where(afresh, drawn, moved[lines, inputs] + steps)
        return space.allowed(np.vstack([back, moved]))

    def _sizes(self, count: int) -> Floats:
        """From 1 down to the smallest move, with the large ones likelier than on a logarithmic scale."""
        return np.asarray(_SMALLEST_MOVE ** (self.rng.random(count) ** 2))

    def _slid(self, start: Candidate) -> Candidate:
        """Move the numbers by their slopes. Whole ones are then rounded, and the others make up for that."""
        space, row = self.space, start.row
        numbers = space.each("free") & ~space.each("is_category") & ~np.isnan(row)
        fractional = numbers & ~space.each("whole")
        found = [start]
        for moving in [numbers, fractional] if (numbers != fractional).any() else [numbers]:
            for price in (0.0, *(_PRICES if space.near else ())) if moving.any() else ():
                row = self._slide(row, np.flatnonzero(moving), price)
                found.append(self.best_of(space.allowed(row[None])))
            row = found[-1].row
        return min(found)

    def _slide(self, row: Floats, moving: np.ndarray, price: float) -> Floats:
        unit, low, high = (self.space.each(name)[moving] for name in ("unit", "low", "high"))
        home = np.where(np.isnan(self.space.each("home")), row, self.space.each("home"))[moving]

        def rows(steps: Floats) -> Floats:
            full = np.tile(row, (len(steps), 1))
            full[:, moving] = home + steps * unit
            return full

        solver = sequential_lp(
            lambda steps: self.goal.misses(self.space.features(rows(steps))),
            (row[moving] - home) / unit,
            low=np.minimum(low - home, 0) / unit,
            high=np.maximum(high - home, 0) / unit,
            origin=np.zeros(len(moving)) if price else None,
            price=price,
        )
        steps = minimise(solver, steps=_MOST_STEPS, goal=1e-8, patience=_PATIENCE, tolerance=1e-3).x
        return np.asarray(rows(np.where(np.abs(steps) < 1e-9, 0, steps)[None])[0])

    def _rounded(self, found: Candidate) -> Candidate:
        """In as few digits of each range as lose nothing: to the nearest, or else away from the origin."""
        space, row = self.space, found.row
        way = np.sign(np.nan_to_num(row - space.each("home")))
        for digits in range(3, 10):
            places = digits - np.ceil(np.log10(space.each("unit"))).astype(int)
            for nudged in (row, row + way * 0.5 * 10.0**-places):
                rounded = np.array(list(map(round, nudged.tolist(), places.tolist())))
                short = self.best_of(space.allowed(np.where(row == space.each("home"), row, rounded)[None]))
                if short.grade <= found.grade + 1e-5 * (found.grade != EXACT):
                    return short
        return found
