"""Telling, over all the edges, whether a word such as NA is a blank or an account."""

import shlex
from collections import Counter

import pyarrow as pa
import pyarrow.compute as pc

from graphkit.compute.progress import log
from graphkit.errors import InputError
from graphkit.tables.ids import BLANK_WORDS, count_numbers
from graphkit.tables.values import BLANK_SIGNS, decoded, matches

_ENDS = ("source", "target")
_SUSPECTS = list(dict.fromkeys([*BLANK_WORDS, *BLANK_SIGNS, "-1"]))
_MANY = 10
_MOST_STRAYS = 5


def note_blanks(saved: list[pa.Array], ids: list[pa.Array], counts: Counter[str]) -> None:
    """Of a batch's sources and targets, as they were saved and as they were read."""
    words = []
    for end, before, after in zip(_ENDS, saved, ids, strict=True):
        numbers = count_numbers(after)
        counts[f"numeric {end}"] += numbers
        counts[f"text {end}"] += (texts := len(after) - after.null_count - numbers)
        if numbers and texts:
            _note_strays(after, end, counts)
        if after.type == pa.uint64() and after.null_count == before.null_count:
            continue
        text = decoded(before).cast(pa.large_string())
        suspect = pc.is_in(text, pa.array(_SUSPECTS, text.type))
        if not suspect.true_count:
            continue
        for word in text.filter(pc.and_(suspect, after.is_null())).unique().to_pylist():
            counts[f"blank {end} {word}"] += 1
        words.append(pc.if_else(pc.and_(suspect, after.is_valid()), text, None))
        most = pc.max(pc.value_counts(after.drop_null()).field("counts")).as_py()
        for found in pc.value_counts(words[-1].drop_null()).to_pylist():
            word, count = found["values"], found["counts"]
            counts[f"{end} {word}"] += count
            common = count >= max(_MANY, len(after) / 100)
            counts[f"leading {word}"] += count == most or 1 < count >= most / 2 or common
    if len(words) == 2:
        for word in words[0].filter(pc.equal(*words)).unique().to_pylist():
            counts[f"both {word}"] += 1


def _note_strays(ids: pa.Array, end: str, counts: Counter[str]) -> None:
    found = pc.value_counts(ids.filter(matches(ids, r"^[<(]?[\pL ._-]+[>)]?$")))
    for each in found[:_MOST_STRAYS].to_pylist():
        counts[f"stray {end} {each['values']}"] += each["counts"]


def _strays(counts: Counter[str], end: str, other: str) -> list[str]:
    """A few words, such as `suspended`, that recur and are the only ones among many numbers."""
    start = f"stray {end} "
    uses = {key.removeprefix(start): counts[key] for key in counts if key.startswith(start)}
    few = len(uses) <= min(_MOST_STRAYS, counts[f"numeric {end}"] / _MANY)
    only = sum(uses.values()) == counts[f"text {end}"]
    # An account, unlike a blank, is often at both ends.
    lone = [word for word in sorted(uses) if uses[word] > 1 and not counts[f"stray {other} {word}"]]
    return lone if few and only else []


def refuse_doubtful_blanks(counts: Counter[str], missing: list[str], exact: bool) -> None:
    def is_doubtful(word: str) -> bool:
        uses = [counts[f"{end} {word}"] for end in _ENDS]
        one_sided = not all(uses) or max(uses) >= max(_MANY, counts["rows"] / 5)
        # It was read as a blank in a part whose ids are numbers, but not all ids are.
        undecided = word in BLANK_WORDS and any(
            counts[f"blank {end} {word}"] and counts[f"text {end}"] for end in _ENDS
        )
        leads = one_sided and counts[f"leading {word}"] > 0
        return leads or undecided or counts[f"both {word}"] > 0

    doubtful = [word for word in _SUSPECTS if word not in missing and is_doubtful(word)]
    strays = _strays(counts, "source", "target") + _strays(counts, "target", "source")
    if not (doubtful := list(dict.fromkeys(doubtful + strays))):
        return
    words = shlex.quote(",".join([*missing, *doubtful]))
    option = f"--missing={words}" if words.startswith("-") else f"--missing {words}"
    problem = (
        f"{' and '.join(map(repr, doubtful))} may stand for a missing id, and not for an account. "
        f"If so, add {option}."
    )
    if not exact:
        raise InputError(f"{problem} To take every id as it is written, add --ids exact.")
    log.warning(problem)


def warn_if_ends_never_meet(counts: Counter[str]) -> None:
    for text, numeric in (_ENDS, _ENDS[::-1]):
        only_text = counts[f"text {text}"] and not counts[f"numeric {text}"]
        if only_text and counts[f"numeric {numeric}"] and not counts[f"text {numeric}"]:
            log.warning(
                f"The {text}s are handles and the {numeric}s are numbers, so the two sides never "
                "meet: an account that is on both counts as two. Give both as ids, or as handles."
            )
