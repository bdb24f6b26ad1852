import numpy as np
import pandas as pd
import pytest

from graphkit import simulate_crawl
from graphkit.errors import InputError


def both_truths(folder, name="truth.parquet"):
    first, second = (pd.read_parquet(each / name) for each in (folder, folder / "second-wave"))
    return first.merge(second, "outer", "account", suffixes=("", "_later"), validate="1:1")


def test_the_second_wave_holds_the_events_that_it_lists(tmp_path):
    simulate_crawl(tmp_path, 0.002, seed=1, second_wave=True)
    accounts, later = both_truths(tmp_path), tmp_path / "second-wave"
    events = pd.read_csv(later / "events.csv", dtype={"successors": str}).set_index("fine")
    assert events["fate"].value_counts()[["split", "merged"]].tolist() == [2, 4]
    shares = pd.crosstab(accounts["fine"], accounts["fine_later"], normalize="index")
    for fine, row in shares.iterrows():
        assert row.index[row > 0.25].tolist() == list(map(int, events["successors"][fine].split()))
    assert shares[shares < 0.25].sum(axis=1).mean() == pytest.approx(0.05, abs=0.01)
    gone = accounts[["crawled", "crawled_later"]].isna().mean()
    np.testing.assert_allclose(gone, 0.05, atol=0.005)

    edges = pd.read_parquet(later / "follows").astype(str)
    fine = accounts.set_index("account")["fine_later"]
    assert (edges["source"].map(fine) == edges["target"].map(fine)).mean() > 0.25

    scores = both_truths(tmp_path, "true-leaning.parquet").merge(accounts, on="account").dropna()
    moves = (scores["score_later"] - scores["score"] + 1) % 2 - 1
    np.testing.assert_allclose(moves, scores["fine"].map(events["leaning_shift"]), atol=1e-9)
    assert moves.abs().max() == pytest.approx(0.1)


def test_without_change_only_the_edges_differ(tmp_path):
    plain = simulate_crawl(tmp_path / "plain", 0.0005)
    crawl = simulate_crawl(tmp_path / "two", 0.0005, second_wave=True, change=0)
    first, second = map(pd.read_parquet, (crawl.follows, crawl.folder / "second-wave/follows"))
    assert first.equals(pd.read_parquet(plain.follows))
    assert len(first.merge(second)) < len(first) / 2
    accounts = both_truths(crawl.folder)
    assert accounts["fine"].equals(accounts["fine_later"])
    with pytest.raises(InputError, match="is for a"):
        simulate_crawl(tmp_path / "one", 0.0005, change=0.5)
