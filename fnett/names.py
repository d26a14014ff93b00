"""How the names that users type are matched."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence


def fold_name(name: str) -> str:
    """The form in which names and labels are matched: no letter case, single spaces, one Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _meaning(name: str) -> str | float:
    try:
        return float(name)
    except ValueError:
        return fold_name(name)


def respelt(names: Sequence[str], known: Sequence[str]) -> list[str]:
    """Categories of another file, as `known` spells them: 0.0 becomes 0, and TRUE becomes True.

    Spellings that either file uses side by side, such as 01 and 1, are different categories and stay.
    """
    spellings: dict[str | float, list[str]] = defaultdict(list)
    for name in known:
        spellings[_meaning(name)].append(name)
    meanings = [_meaning(name) for name in names]
    uses = Counter(meanings)
    return [
        spellings[meaning][0] if len(spellings[meaning]) == uses[meaning] == 1 else name
        for name, meaning in zip(names, meanings, strict=True)
    ]
