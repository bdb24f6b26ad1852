"""Telling whether a word such as NA is a blank or an account.

Each batch only adds to counts, and the verdict is on all the edges together. So it does not depend
on the order of the rows, or on their files.
"""

import re
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from graphkit.core.compute.progress import log
from graphkit.core.io.columns import listed
from graphkit.core.io.ids import BLANK_WORDS, IF_REAL, is_number
from graphkit.core.io.values import as_text, holds
from graphkit.errors import InputError
from graphkit.ingest.options import BuildOptions
from graphkit.spelling import mention

_ENDS = ("source", "target")
_MOST_STRAYS = 5  # different words among numbers, above which they are plainly accounts
_NUMBERS_PER_STRAY = 10
_LIKE_A_WORD = re.compile(r"[#%<(\[]?[\w .-]+[>)\]]?")  # as a blank or a comment is written


def blank_words(options: BuildOptions) -> list[str]:
    """Return the words to read as blanks. Among handles, `refuse_doubtful_ids` then stops."""
    return options.missing or ([] if options.ids == "exact" else BLANK_WORDS)


def note_ids(saved: list[pa.Array], ids: list[pa.Array], counts: Counter[str]) -> None:
    """Count what the two ends of a batch hold, given as they were saved and as they were read."""
    is_whole = pc.and_(ids[0].is_valid(), ids[1].is_valid())
    for end, before, after in zip(_ENDS, saved, ids, strict=True):
        if after.null_count > before.null_count:
            blanks = as_text(before.filter(after.is_null()).unique(), str).drop_null()
            counts.update(f"blank {end} {word}" for word in blanks.to_pylist())
        if after.type == pa.uint64():
            counts[f"numbers {end}"] += is_whole.true_count
            continue
        numbers = is_number(after)
        counts[f"text {end}"] += numbers.false_count
        if is_whole.false_count:  # a row that lacks an end brings no account
            before, after, numbers = (each.filter(is_whole) for each in (before, after, numbers))
        counts[f"numbers {end}"] += numbers.true_count
        counts[f"spaces {end}"] += holds(after, b" ")
        if numbers.true_count:
            counts["minus one"] += pc.equal(after, "-1").true_count
            before = before.filter(pc.invert(numbers))
        words = before[:100].unique()  # which is mostly enough to show that there are many
        words = as_text(words if len(words) > _MOST_STRAYS else before.unique(), str)
        counts.update(f"word {end} {word}" for word in words[: _MOST_STRAYS + 1].to_pylist())


def _noted(counts: Counter[str], what: str, end: str) -> list[str]:
    start = f"{what} {end} "
    return sorted(key.removeprefix(start) for key in counts if key.startswith(start))


def refuse_doubtful_ids(counts: Counter[str], options: BuildOptions) -> None:
    """Stop at a word for nothing among handles, and at other words among numbers."""
    if options.ids == "exact":
        return
    if counts["spaces target"] and not counts["spaces source"]:
        raise InputError(
            "Only the targets have spaces, so each may be a list in a cell. A table with lists in "
            f"its cells must be saved with one row for each item.{IF_REAL}"
        )
    doubtful, blanks = ["-1"] if counts["minus one"] else [], []
    for end, other in (_ENDS, _ENDS[::-1]):
        words, numbers = _noted(counts, "word", end), counts[f"numbers {end}"]
        blanks += (own := [word for word in _noted(counts, "blank", end) if word in BLANK_WORDS])
        are_few = len(words) <= min(_MOST_STRAYS, numbers / _NUMBERS_PER_STRAY)
        others = _noted(counts, "word", other)
        if are_few or (numbers and not others):
            # An account, unlike a blank, is often at both ends. Of many words, only some are noted.
            at_both = others if len(others) <= _MOST_STRAYS else []
            if len(words) <= _MOST_STRAYS:
                words = list(filter(_LIKE_A_WORD.fullmatch, words))
            doubtful += [word for word in words[:_MOST_STRAYS] if word not in at_both]
        if counts[f"text {end}"] and not options.missing:
            doubtful += own
    if doubtful:
        missing = list(dict.fromkeys(filter(None, (options.missing or []) + blanks + doubtful)))
        option = mention("missing", missing)
        raise InputError(
            f"{listed(sorted({*doubtful}))} may stand for a missing id, or be in a row that is no "
            f"edge. To leave those rows out, add {option}. To take every id as it is written, add "
            f"{mention('ids', 'exact')}."
        )


def warn_if_ends_never_meet(counts: Counter[str]) -> None:
    for text, numeric in (_ENDS, _ENDS[::-1]):
        only_text = counts[f"text {text}"] and not counts[f"numbers {text}"]
        if only_text and counts[f"numbers {numeric}"] and not counts[f"text {numeric}"]:
            log.warning(
                f"The {text}s are handles and the {numeric}s are numbers, so the two sides never "
                "meet: an account that is on both counts as two. Give both as ids, or as handles."
            )
