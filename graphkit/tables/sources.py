"""Finding and opening input files."""

import glob
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from graphkit.errors import InputError

_PARQUET = {".parquet", ".pq", ".parq"}
_TEXT = {"", ".csv", ".tsv", ".txt", ".tab", ".dat", ".edges", ".edgelist", ".edg", ".el"}
CODECS = {".gz": "gzip", ".gzip": "gzip", ".bz2": "bz2", ".zst": "zstd"}
_UNREAD = {".xlsx", ".xls", ".ods", ".mtx", ".npz", ".json", ".jsonl", ".graphml", ".gexf", ".gml",
           ".gt", ".zip", ".xz", ".tar"}  # fmt: skip


def _suffix(path: Path) -> str:
    name = Path(path.name.lower())
    return (name.with_suffix("") if name.suffix in CODECS else name).suffix


def is_parquet(path: Path) -> bool:
    return _suffix(path) in _PARQUET


def find_files(patterns: Iterable[str]) -> tuple[list[Path], list[Path]]:
    """The tables among files, folders and globs, each once; and what else the folders hold."""
    tables: set[Path] = set()
    others: set[Path] = set()
    for pattern in patterns:
        named = Path(pattern).expanduser()
        globbed = glob.iglob(str(named), recursive=True)  # noqa: PTH207 (it may be absolute)
        matches = [named] if named.exists() else list(map(Path, globbed))
        if not matches:
            raise InputError(f"No file or folder matches {pattern}.")
        for match in matches:
            if not match.is_dir():
                tables.add(match.resolve())
                continue
            for path in _walk(match):
                prose = path.stem.upper() in ("README", "LICENSE", "LICENCE")
                is_table = _suffix(path) in _PARQUET | _TEXT and not prose
                (tables if is_table else others).add(path.resolve())
    for path in tables:
        if _suffix(path) in _UNREAD:
            raise InputError(
                f"{path}: {_suffix(path)} files are not read. Save it as CSV or Parquet."
            )
        if not path.is_file():
            raise InputError(f"{path} is a broken link, a pipe or a device, and not a file.")
    if not tables:
        raise InputError(f"There is no CSV, TSV, text or Parquet file in {', '.join(patterns)}.")
    return sorted(tables), sorted(others)


def _walk(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Files at any depth, through links, but neither hidden ones nor those of a study."""
    for path in folder.iterdir():
        if path.name.startswith(".") or path.name == "_SUCCESS":
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above and not (path / "zarr.json").exists():
            yield from _walk(path, above | {folder.resolve()})


def content_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_bytes(path: Path) -> Any:
    return pa.input_stream(str(path), compression=CODECS.get(path.suffix.lower()))


def open_parquet(path: Path) -> pq.ParquetFile:
    with path.open("rb") as file:
        # By custom, `.parquet.gz` also names a plain Parquet file with gzipped columns.
        plain = file.read(4) == b"PAR1"
    return pq.ParquetFile(path if plain else pa.BufferReader(open_bytes(path).read()))


@contextmanager
def reading(path: Path | str, encoding: str) -> Iterator[None]:
    """Turn the libraries' complaints about a file into messages that name it."""
    try:
        yield
    except (UnicodeError, OSError, pa.ArrowException) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(
                f"{path} is not {encoding} text. Name its encoding with --encoding, such as "
                "--encoding utf-16 or --encoding cp1252."
            ) from error
        raise InputError(f"{path} is cut, damaged or unreadable: {error}") from error
