"""How the names that users type are matched."""

import unicodedata


def fold_name(name: str) -> str:
    """The form in which names and labels are matched: no letter case, single spaces, one Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
