"""Choosing the inputs' transforms, the number of rules and the penalty by their held-out loss."""

from fnett.families.sugeno import tuning
from fnett.families.sugeno.curves import NO_KNOTS, Knots
from fnett.families.sugeno.grid import RuleGrid
from fnett.families.sugeno.validation import Candidate, Coordinates, CrossValidation, Setting
from fnett.numerics.gain import paired_lead


class SettingSearch:
    """Changes one thing at a time, and keeps a change that lowers the loss by more than chance would."""

    def __init__(self, validation: CrossValidation, transform: bool) -> None:
        self._validation, self._transform = validation, transform
        self._measured = validation.likelihood.strata is None
        self.candidates: list[Candidate] = []

    def best(self, sizes: list[int] | RuleGrid, penalty: float | None) -> Candidate:
        """Among ascending counts of rules, each twice the last, or on one grid."""
        rules = sizes if isinstance(sizes, RuleGrid) else sizes[0]
        plain, best = self._first(rules, penalty or tuning.USUAL_PENALTY)
        if not isinstance(sizes, RuleGrid):
            best = self._grown(best, sizes[1:])
        best = best if plain is None or self._beats(best, plain) else plain
        return self._with_best_penalty(best) if penalty is None else best

    def teachers(self, best: Candidate) -> list[Candidate]:
        """The few best candidates, of any size, in the same coordinates."""
        alike = [other for other in self.candidates if other.setting.coordinates is best.setting.coordinates]
        alike.sort(key=lambda candidate: candidate.loss)
        return [
            other for other in alike[: tuning.TEACHERS] if other.loss <= tuning.WORST_TEACHER * alike[0].loss
        ]

    def useful_knots(self, best: Candidate) -> Knots:
        """Those of the curves that do better than a straight line on the held-out rows."""
        knots = best.members[0].shrinkage.knots
        if not knots.of_column:
            return NO_KNOTS
        least = max(tuning.GAIN_OF_A_CURVE * best.loss, self._validation.likelihood.negligible)
        straightened = zip(knots.of_column.items(), self._validation.straightened(best), strict=True)
        return Knots(dict(curve for curve, losses in straightened if losses.mean() - best.loss > least))

    def _first(self, rules: int | RuleGrid, penalty: float) -> tuple[Candidate | None, Candidate]:
        """The candidate on plain inputs, if one is needed, and the candidate to grow from."""
        inputs = self._validation.inputs
        coordinates = Coordinates.transformed(inputs) if self._transform else None
        if (
            coordinates
            and not (self._measured or coordinates.warp.knees.any())
            and len(inputs) > tuning.MANY_ROWS
        ):
            # On so many rows a curve does no harm, and one that does no good is dropped afterwards.
            return None, self._tried(Setting(rules, penalty, coordinates), None)
        setting = Setting(rules, penalty, Coordinates.plain(inputs))
        # A fit to measured targets needs the size of their noise, which a rough fit tells.
        rough = self._validation.candidate(setting, None) if self._measured else None
        plain = self._projected(self._tried(setting, rough))
        if coordinates is None:
            return plain, plain
        # The first rules may be too few to show what transforms are worth, so a tie keeps them for now.
        transformed = self._projected(self._tried(setting._replace(coordinates=coordinates), rough))
        return plain, plain if self._beats(plain, transformed) else transformed

    def _grown(self, best: Candidate, sizes: list[int]) -> Candidate:
        # With few rows, large rule bases serve as teachers, and the final network may be smaller.
        gain = tuning.GAIN_OF_GROWTH if len(self._validation.inputs) > tuning.MANY_ROWS else tuning.GAIN
        outputs, rules = self._validation.likelihood.outputs, best.rules
        while sizes:
            skip = len(sizes) > 1 and not best.projected and rules * outputs < tuning.FEW_CONSEQUENTS
            rules, *sizes = sizes[skip:]
            candidate = self._tried(best.setting._replace(rules=rules), best)
            if best.projected or self._beats(candidate, best):
                candidate = self._projected(candidate)
            if self._beats(candidate, best, gain):
                best = candidate
            elif rules >= tuning.ENOUGH_RULES:
                break
        return best

    def _with_best_penalty(self, start: Candidate) -> Candidate:
        rows = len(self._validation.inputs)
        if not start.projected and rows > max(tuning.MANY_ROWS, 4 * len(start.members[0].vector)):
            return start  # so many rows leave the penalty little say
        best = start
        # With little noise, the best penalty may lie far from the usual one.
        step = tuning.PENALTY_FACTOR ** (2 if start.projected else 1)
        for factor in (1 / step, step):
            for _ in range(tuning.MOST_MOVES):
                penalty = best.setting.penalty * factor
                if best.projected:
                    candidate = self._validation.projected(best, penalty)
                else:
                    candidate = self._tried(best.setting._replace(penalty=penalty), best)
                if not self._beats(candidate, best):
                    break
                best = candidate
            # If the loss is convex in the penalty, a step up gains at most what a step down lost.
            if best is not start or not self._beats(start, candidate):
                break
        return best

    def _projected(self, candidate: Candidate) -> Candidate:
        """Each round lowers the estimate of the noise, and so lets the next fit more closely."""
        if not self._measured or candidate.dispersion.min() > tuning.LITTLE_NOISE:
            return candidate
        for _ in range(tuning.MOST_MOVES):
            projected = self._validation.projected(candidate, candidate.setting.penalty)
            if not self._beats(projected, candidate, tuning.GAIN_OF_PROJECTION):
                break
            candidate = projected
        return candidate

    def _tried(self, setting: Setting, earlier: Candidate | None) -> Candidate:
        self.candidates.append(self._validation.candidate(setting, earlier))
        return self.candidates[-1]

    def _beats(self, candidate: Candidate, other: Candidate, share: float = tuning.GAIN) -> bool:
        enough = max(share * other.loss, self._validation.likelihood.negligible)
        return (
            other.loss - candidate.loss > enough and paired_lead(candidate.losses, other.losses) > tuning.LEAD
        )
