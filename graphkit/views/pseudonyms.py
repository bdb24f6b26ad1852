"""Keyed hashes in place of ids."""

import hmac
from pathlib import Path

import pyarrow as pa

from graphkit.compute.threads import spans
from graphkit.errors import InputError

_SHORTEST_KEY = 16
_MAKE_ONE = "Make one with `openssl rand -hex 32 > FILE`, and keep it secret."


class Pseudonyms:
    """`p` and the first 32 hex digits of HMAC-SHA-256. The letter keeps it from being a number."""

    def __init__(self, key_file: str):
        path = Path(key_file).expanduser()
        if not path.exists():
            raise InputError(f"There is no key file {path}. {_MAKE_ONE}")
        self._key = path.read_bytes().strip()  # an editor's last line break changes nothing
        if len(self._key) < _SHORTEST_KEY:
            raise InputError(f"The key in {path} is under {_SHORTEST_KEY} bytes. {_MAKE_ONE}")

    def __call__(self, ids: pa.Array) -> pa.Array:
        keyed = hmac.new(self._key, digestmod="sha256")

        def hashed(account: bytes) -> str:
            own = keyed.copy()
            own.update(account)
            return "p" + own.hexdigest()[:32]

        pieces = [
            pa.array(map(hashed, ids[span].cast(pa.large_binary()).to_pylist()), pa.large_string())
            for span in spans(len(ids), 1 << 16)
        ]
        return pa.chunked_array(pieces, pa.large_string()).combine_chunks()
