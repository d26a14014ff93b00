"""The `rule-base` trainer: rules from sentences, from a table of words, or from a .fis file."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from fnett.data.fuzzy_rows import FuzzyData
from fnett.data.reading.text import to_utf8
from fnett.errors import InputError, OptionError, log
from fnett.families.expert.audit import audit
from fnett.families.expert.model import spanning
from fnett.families.expert.rule_model import RuleBaseModel
from fnett.families.expert.rule_table import table_rules
from fnett.families.expert.rule_text import parse_rule
from fnett.families.expert.tuning import check_tunable, tuned
from fnett.families.expert.vocabulary import Vocabulary, vocabularies
from fnett.fuzzy import DEFAULT_CUTS, MOST_CUTS
from fnett.fuzzy.inference.fis_reader import METHOD_KEYS, MOST_RULES, loosely_named, note_dialect, read_fis
from fnett.fuzzy.inference.system import SUGENO_METHODS, Clause, Rule, System, Term, Variable
from fnett.interfaces.trainer import Fit, OnStep, Trainer
from fnett.options import Attachment


def _lines(rules: Any) -> Any:
    return rules.splitlines() if isinstance(rules, str) else rules


class RuleBase(Trainer[FuzzyData]):
    """An expert's IF-THEN rules, Mamdani or Sugeno. It needs no rows, and can be tuned to them."""

    name: ClassVar[str] = "rule-base"
    task: ClassVar[str] = "fuzzy"
    needs_rows: ClassVar[bool] = False

    rules: Annotated[tuple[str, ...], BeforeValidator(_lines)] = Field((), max_length=MOST_RULES)
    """Sentences such as `IF leak is likely THEN impact is high`. Default: each row of the table is a rule."""
    file: Attachment | None = None
    """A .fis file, or a text file with one sentence on each line, in place of `rules`."""
    inference: Literal["mamdani", "sugeno"] | None = None
    """Default: sugeno for a table of words, or if any rule concludes a number or a line. Else mamdani."""
    conjunction: Literal["min", "prod"] | None = None
    """AND. Default: min. This and the next four options override those of a .fis file."""
    disjunction: Literal["max", "probor"] | None = None
    """OR. `probor` is a + b - ab. Default: max."""
    implication: Literal["min", "prod"] | None = None
    """Mamdani: whether a rule's strength clips its conclusion or scales it. Default: min."""
    aggregation: Literal["max", "sum", "probor"] | None = None
    """Mamdani: how the conclusions are joined. Default: max."""
    defuzzification: Literal["centroid", "bisector", "mom", "som", "lom", "wtaver", "wtsum"] | None = None
    """How they become a number. Default: centroid for Mamdani, and wtaver, the weighted mean, for Sugeno."""
    tune: bool = False
    """Fit the sets, and Sugeno conclusions, to the rows. The rules stay as written."""
    cuts: int = Field(DEFAULT_CUTS, ge=2, le=MOST_CUTS)
    """How many alpha-cuts an answer has."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.rules and self.file:
            raise ValueError("give either `rules` or a `file`")
        if self.inference and self.defuzzification and self._asks_sugeno != (self.inference == "sugeno"):
            raise ValueError(f"{self.defuzzification} does not go with {self.inference} inference")
        return self

    @property
    def _asks_sugeno(self) -> bool | None:
        if self.defuzzification:
            return self.defuzzification in SUGENO_METHODS
        return None if self.inference is None else self.inference == "sugeno"

    def check(self, data: FuzzyData) -> None:
        system = self._system(data)
        if self.tune:
            check_tunable(system, data)
        if self.file:
            note_dialect(system, self.file.name)
        found = audit(system, shown=3)
        if found.uncovered or found.conflicts:
            log.warning("%s", "\n".join(found.lines()))

    def prepare(self) -> None:
        import fnett.fuzzy.inference.kernels  # noqa: F401

    def fit(self, data: FuzzyData, rng: np.random.Generator, on_step: OnStep) -> Fit[RuleBaseModel]:
        system, count, reason = self._system(data), 0, "as written"
        if self.tune:
            system, count, reason = tuned(system, data, rng, on_step)
        inputs, targets = data.scalers()
        if not len(data):
            free = np.array([[not (x.terms or x.name in data.ranges)] for x in system.inputs])
            inputs = spanning(
                np.where(free, np.nan, [data.ranges.get(x.name, x.range) for x in system.inputs])
            )
            targets = spanning(np.array([data.ranges.get(x.name, x.range) for x in system.outputs]))
        model = RuleBaseModel(
            cuts=self.cuts,
            input_scaler=inputs,
            target_scaler=targets,
            system=system,
            limits=data.ranges,
            tuned=count,
        )
        return Fit(model, reason)

    def _system(self, data: FuzzyData) -> System:
        inputs, targets = vocabularies(data)
        if self.file and self.file.name.lower().endswith(".fis"):
            system = _aligned(read_fis(self._file_text(), self.file.name), inputs, targets)
            if self._asks_sugeno not in (None, system.is_sugeno):
                raise InputError(f"{self.file.name} cannot be changed between mamdani and sugeno")
        else:
            system = self._from_words(self._rules(data, inputs, targets), inputs, targets)
        for output, variable in enumerate(system.outputs):
            if not system.concluding(output):
                raise InputError(f"no rule concludes anything about {variable.name!r}")
        return system.model_copy(update=self.model_dump(include=set(METHOD_KEYS), exclude_none=True))

    def _file_text(self) -> str:
        assert self.file
        return to_utf8(self.file.content, self.file.name).decode()

    def _rules(self, data: FuzzyData, inputs: list[Vocabulary], targets: list[Vocabulary]) -> list[Rule]:
        if not (self.rules or self.file or len(data)):
            raise InputError("rule-base needs `rules`, a `file`, or a table of words under `data`")
        rules = [] if self.rules or self.file else table_rules(data, inputs, targets)
        for place, text in enumerate(self._file_text().splitlines() if self.file else self.rules):
            try:
                if text.strip() and not text.lstrip().startswith("#") and len(rules) <= MOST_RULES:
                    rules.append(parse_rule(text, inputs, targets))
            except InputError as error:
                if self.file:
                    raise OptionError(("file",), f"{self.file.name}, line {place + 1}: {error}") from None
                raise OptionError(("rules", place), f"rule {len(rules) + 1}: {error}") from None
        if len(rules) > MOST_RULES:
            raise InputError(f"there are more rules than the limit of {MOST_RULES:,}")
        return rules

    def _from_words(self, rules: list[Rule], inputs: list[Vocabulary], targets: list[Vocabulary]) -> System:
        concluded = {clause for rule in rules for clause in rule.conclusions}
        numbers = any(targets[clause.variable].is_number(clause) for clause in concluded)
        # A lopsided label's centroid lies off its core, so Mamdani may not give a table's own word back.
        usual = numbers or not (self.rules or self.file)
        sugeno = usual if self._asks_sugeno is None else self._asks_sugeno
        if numbers and not sugeno:
            raise InputError("a rule concludes a number or a line, which needs `inference: sugeno`")
        if sugeno and any(clause.negated or clause.hedge != 1 for clause in concluded):
            raise InputError("under sugeno inference, a conclusion takes no NOT and no hedge")
        return System(
            inputs=tuple(x.variable(clipped=x.words.range is not None) for x in inputs),
            outputs=tuple(vocabulary.variable(sugeno=sugeno) for vocabulary in targets),
            rules=tuple(rules),
            defuzzification="wtaver" if sugeno else "centroid",
        )


def _aligned(system: System, inputs: Sequence[Vocabulary], targets: Sequence[Vocabulary]) -> System:
    """A file's system over the spec's variables. Inputs that it lacks have no effect."""
    names = [x.name for x in inputs]
    places = [loosely_named(x.name, names, "the spec has no input") for x in system.inputs]
    outputs = [
        loosely_named(x.name, [y.name for y in system.outputs], "the file has no output") for x in targets
    ]
    variables = [Variable(name=x.name, range=x.variable().range) for x in inputs]
    for place, variable in zip(places, system.inputs, strict=True):
        variables[place] = variable.model_copy(update={"name": names[place]})

    def term(own: Term) -> Term:
        if own.shape != "linear":
            return own
        slopes = np.bincount(places, own.parameters[:-1], len(names)).tolist()
        return own.model_copy(update={"parameters": (*slopes, own.parameters[-1])})

    def moved(clause: Clause, place: int) -> Clause:
        return clause.model_copy(update={"variable": place})

    def rule(own: Rule) -> Rule:
        parts = tuple(moved(clause, places[clause.variable]) for clause in own.premise.clauses())
        kept = tuple(moved(x, outputs.index(x.variable)) for x in own.conclusions if x.variable in outputs)
        return Rule(
            premise=own.premise.model_copy(update={"parts": parts}), conclusions=kept, weight=own.weight
        )

    chosen = [
        Variable(
            name=x.name,
            range=system.outputs[place].range,
            terms=tuple(map(term, system.outputs[place].terms)),
        )
        for x, place in zip(targets, outputs, strict=True)
    ]
    changes = {"inputs": variables, "outputs": chosen, "rules": map(rule, system.rules)}
    return system.model_copy(update={key: tuple(parts) for key, parts in changes.items()})
