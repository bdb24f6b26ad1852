"""Writing a simulated crawl, in pieces, as a crawler would have saved it."""

import json
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphkit.api import public
from graphkit.arrays import UNASSIGNED
from graphkit.compute.progress import progress
from graphkit.compute.threads import spans
from graphkit.errors import InputError
from graphkit.simulate.feed import FeedPlan, feed_tables
from graphkit.simulate.follows import draw_edges
from graphkit.simulate.profiles import profiles
from graphkit.simulate.retweets import Landscape, draw_retweets, plan_landscape
from graphkit.simulate.world import World, account_ids, plan_world
from graphkit.tables.writing import write_parquet

SCALES = (0.0005, 10)
_ACCOUNTS_PER_PIECE = 250_000
_CRAWLED_PER_FILE = 2_500
_WRITTEN = (  # in this order, so that `follows` shows that all are there
    "truth.parquet",
    "true-leaning.parquet",
    "accounts.parquet",
    "study.toml",
    "audit",
    "retweets",
    "follows",
)


@dataclass(frozen=True)
class Crawl:
    folder: Path
    accounts: int
    rows: int
    communities: int

    @property
    def follows(self) -> Path:
        return self.folder / "follows"

    @property
    def truth(self) -> Path:
        return self.folder / "truth.parquet"


@public()
def simulate_crawl(out: str | Path, scale: float = 0.01, seed: int = 0) -> Crawl:
    """Write follows, retweets, profiles and an audit's tables, all of them simulated.

    Args:
        out: The folder to write them in. Nothing in it is overwritten.
        scale: The size of the world, where 1 has 41M accounts.
        seed: The seed of the random numbers.

    Returns:
        Where the files are, and how many accounts, follows and communities they hold.
    """
    if not SCALES[0] <= scale <= SCALES[1]:
        raise InputError(f"--scale must be from {SCALES[0]} to {SCALES[1]}, not {scale}.")
    if not 0 <= seed < 2**31:
        raise InputError(f"--seed must be from 0 to {2**31 - 1}, not {seed}.")
    out = Path(out).expanduser()
    for name in _WRITTEN:
        if (out / name).exists():
            raise InputError(f"{out / name} already exists. Remove it, or choose another folder.")
    out.mkdir(parents=True, exist_ok=True)
    world = plan_world(scale, seed)
    landscape = plan_landscape(world, scale, seed)
    with tempfile.TemporaryDirectory(dir=out, prefix=".simulating-") as folder:
        draft = Path(folder)
        rows = _write_follows(world, seed, draft / "follows")
        _write_truth(world, seed, draft / "truth.parquet")
        _write_profiles(world, seed, draft / "accounts.parquet")
        write_retweets(landscape, seed, draft)
        share = min(1, 0.8 * len(landscape.accounts) / FeedPlan.authors)
        plan = FeedPlan(
            participants=min(FeedPlan.participants, len(landscape.accounts) // 10),
            authors=round(FeedPlan.authors * share),
            posts=round(FeedPlan.posts * share),
            friends=round(FeedPlan.friends * share**0.3),
        )
        write_feed(landscape, plan, seed, draft / "audit")
        for name in _WRITTEN:
            (draft / name).rename(out / name)
    return Crawl(out, world.accounts, rows, len(world.coarse))


def write_retweets(landscape: Landscape, seed: int, out: Path) -> None:
    """With each account's true leaning, and a study.toml that names the anchors."""
    (out / "retweets").mkdir(parents=True)
    for number, piece in enumerate(spans(len(landscape.accounts), _ACCOUNTS_PER_PIECE // 2)):
        *ends, counts = draw_retweets(landscape, piece, seed)
        columns = [*(account_ids(end, seed) for end in ends), counts]
        table = pa.table(columns, ["retweeter", "retweeted", "count"])
        pq.write_table(table, out / "retweets" / f"part-{number:04d}.parquet")
    truth = {
        "account": pa.array(account_ids(landscape.accounts, seed)).cast(pa.string()),
        "score": pa.array(landscape.leaning, from_pandas=True),
    }
    pq.write_table(pa.table(truth), out / "true-leaning.parquet")
    lines = ["# All of this is simulated.", "[follows]", 'edges = "follows"', "[retweets]"]
    lines += ['edges = "retweets"', "[retweets.leaning.anchors]"]
    for name, accounts in landscape.anchors().items():
        lines.append(f"{name} = {json.dumps(account_ids(accounts, seed).astype(str).tolist())}")
    (out / "study.toml").write_text("\n".join(lines) + "\n")


def write_feed(landscape: Landscape, plan: FeedPlan, seed: int, folder: Path) -> None:
    folder.mkdir(parents=True)
    tables = feed_tables(landscape, account_ids(landscape.accounts, seed), plan, seed)
    for name, table in tables.items():
        pq.write_table(table, folder / f"{name}.parquet")


def _write_profiles(world: World, seed: int, path: Path) -> None:
    def table(piece: slice) -> pa.Table:
        accounts = np.arange(piece.start, piece.stop)
        community = world.tier_and_community(accounts)[1]
        return profiles(account_ids(accounts, seed), accounts, community, seed)

    write_parquet(map(table, spans(world.kept, 4 * _ACCOUNTS_PER_PIECE)), path, {})


def _write_follows(world: World, seed: int, folder: Path) -> int:
    """A file holds all the edges of some crawled accounts, so most ids are in several files."""
    folder.mkdir()
    files = -(-len(world.draws) // _CRAWLED_PER_FILE)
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

    write_parquet(map(table, spans(world.accounts, 4 * _ACCOUNTS_PER_PIECE)), path, {})
