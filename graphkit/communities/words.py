"""The words that set a community's bios apart from the others'."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import scipy.sparse

from graphkit.core.arrays import FEWEST_USERS, Array, Labels
from graphkit.core.compute.threads import spans
from graphkit.core.graph.groups import top_of_each

_LEAST_LIFT = 1.5
_BIOS_AT_A_TIME = 200_000
_NAMES_SOMEONE = r"\S*(@|://|www\.)\S*"


class Vocabulary(NamedTuple):
    words: pa.Array
    used: scipy.sparse.csr_array  # by bio and word


def read_bios(bios: pa.Array) -> Vocabulary:
    """Words of three letters or more. Links, addresses and handles are not words."""
    words, owners = [], []
    for span in spans(len(bios), _BIOS_AT_A_TIME):
        text = pc.replace_substring_regex(pc.utf8_lower(bios[span]), _NAMES_SOMEONE, " ")
        lists = pc.ascii_split_whitespace(pc.replace_substring_regex(text, r"[^\pL\pM]+", " "))
        long = pc.greater(pc.utf8_length(lists.flatten()), 2)
        words.append(lists.flatten().filter(long).dictionary_encode())
        owners.append(
            pc.list_parent_indices(lists).filter(long).to_numpy().astype("i4") + span.start
        )
    encoded = pa.chunked_array(words).unify_dictionaries().combine_chunks()
    places = np.concatenate(owners), encoded.indices.to_numpy()
    shape = len(bios), len(encoded.dictionary)
    used = scipy.sparse.csr_array((np.ones(len(encoded), bool), places), shape)
    return Vocabulary(encoded.dictionary, used.astype(np.float32))


def distinctive_words(vocabulary: Vocabulary, labels: Labels, most: int) -> tuple[Array, list[str]]:
    """Communities and their words, by what each word adds to the divergence from other bios."""
    groups = np.maximum(labels, 0)
    ones = np.ones(len(labels), np.float32)
    members = scipy.sparse.csr_array((ones, (groups, np.arange(len(labels)))))
    users = (members @ vocabulary.used).tocoo()
    writers = np.bincount(groups, np.diff(vocabulary.used.indptr) > 0)
    inside = users.data / writers[users.row]
    others = users.sum(axis=0)[users.col] - users.data
    lift = inside / ((others + 1) / (writers.sum() - writers[users.row] + 1))
    telling = np.flatnonzero((users.row > 0) & (users.data >= FEWEST_USERS) & (lift >= _LEAST_LIFT))
    best = telling[top_of_each(users.row[telling], (inside * np.log(lift))[telling], most)]
    return users.row[best], vocabulary.words.take(users.col[best]).to_pylist()
