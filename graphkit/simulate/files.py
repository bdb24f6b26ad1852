"""Writing a simulated crawl, in pieces, as a crawler would have saved it."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphkit.arrays import UNASSIGNED
from graphkit.compute.progress import progress
from graphkit.compute.threads import spans
from graphkit.errors import InputError
from graphkit.simulate.follows import draw_edges
from graphkit.simulate.world import World, account_ids, plan_world

SCALES = (0.0005, 10)
_ACCOUNTS_PER_PIECE = 250_000
_CRAWLED_PER_FILE = 2_500


@dataclass(frozen=True)
class Crawl:
    follows: Path
    truth: Path
    accounts: int
    rows: int
    communities: int


def simulate_crawl(out: str | Path, scale: float = 0.01, seed: int = 0) -> Crawl:
    """Write `out/follows/*.parquet` and `out/truth.parquet`. Scale 1 has 41M accounts."""
    if not SCALES[0] <= scale <= SCALES[1]:
        raise InputError(f"--scale must be from {SCALES[0]} to {SCALES[1]}, not {scale}.")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed must be from 0 to {2**31 - 1}, not {seed}.")
    out = Path(out)
    follows, truth = out / "follows", out / "truth.parquet"
    for path in (follows, truth):
        if path.exists():
            raise InputError(f"{path} already exists. Remove it, or simulate into another folder.")
    out.mkdir(parents=True, exist_ok=True)
    world = plan_world(scale, seed)
    with tempfile.TemporaryDirectory(dir=out, prefix=".simulating-") as name:
        draft = Path(name)
        rows = _write_follows(world, seed, draft / follows.name)
        _write_truth(world, seed, draft / truth.name)
        for path in (truth, follows):
            (draft / path.name).rename(path)
    return Crawl(follows, truth, world.accounts, rows, len(world.coarse))


def _write_follows(world: World, seed: int, folder: Path) -> int:
    """A file holds all the edges of some crawled accounts, so most ids are in several files."""
    folder.mkdir()
    files = -(-len(world.popularity) // _CRAWLED_PER_FILE)
    spills = [folder / f"part-{number:04d}" for number in range(files)]
    with progress("drawing edges") as advance:
        for piece in spans(world.accounts, _ACCOUNTS_PER_PIECE):
            edges = np.column_stack(draw_edges(world, piece, seed))
            file_of = (edges[:, 1] % files).astype(np.uint16)
            edges = edges.take(np.argsort(file_of, kind="stable"), axis=0)
            cuts = np.cumsum(np.bincount(file_of, minlength=files))[:-1]
            for spill, share in zip(spills, np.split(edges, cuts), strict=True):
                with spill.open("ab") as file:
                    file.write(share.tobytes())
            advance(piece.stop / world.accounts)

    rows = 0
    with progress("writing edges") as advance:
        for number, spill in enumerate(spills):
            edges = np.fromfile(spill, np.uint32).reshape(-1, 2)
            turn = (edges[:, 1] // files).astype(np.uint16)
            other, crawled = account_ids(edges.take(np.argsort(turn, kind="stable"), 0), seed).T
            follower = np.random.default_rng([seed, number]).random(len(edges)) < 0.5
            source, target = np.where(follower, other, crawled), np.where(follower, crawled, other)
            table = pa.table({"source": source, "target": target})
            pq.write_table(table, spill.with_suffix(".parquet"))
            spill.unlink()
            rows += len(edges)
            advance((number + 1) / files)
    return rows


def _write_truth(world: World, seed: int, path: Path) -> None:
    def table(piece: slice) -> pa.Table:
        accounts = np.arange(piece.start, piece.stop)
        tier, community = world.tier_and_community(accounts)
        random = community == UNASSIGNED
        return pa.table(
            {
                "account": pa.array(account_ids(accounts, seed)).cast(pa.string()),
                "fine": pa.array(community + 1, pa.int32(), mask=random),
                "coarse": pa.array(world.coarse[community] + 1, pa.int32(), mask=random),
                "crawled": tier == 0,
            }
        )

    with pq.ParquetWriter(path, table(slice(0, 0)).schema, compression="zstd") as writer:
        for piece in spans(world.accounts, 4 * _ACCOUNTS_PER_PIECE):
            writer.write_table(table(piece))
