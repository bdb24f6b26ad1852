import pandas as pd
import pytest

from scripts.benchmarks.communities import measure
from scripts.benchmarks.real_graphs import blogcatalog_micro_f1, lastfm_ami


def counts(info):
    return info["nodes"], info["edges"]


def test_politics_uk_prunes_to_the_reference(study, real_data):
    study.build(real_data / "politics-uk/follows.csv")
    assert counts(study.prune()) == (415, 27_332)


def test_com_dblp_prunes_to_the_reference(study, real_data):
    assert counts(study.build(real_data / "com-dblp/edges.csv.gz")) == (317_080, 1_049_866)
    one_pass = study.prune()
    assert (*counts(one_pass), one_pass["nodes_without_edges"]) == (130_254, 671_745, 232)
    assert counts(study.prune(k_core=True)) == (98_942, 584_570)


def test_blogcatalog_vectors_predict_groups(tmp_path, real_data):
    assert blogcatalog_micro_f1(real_data, tmp_path, seed=0, threads=1) >= 0.40


def test_lastfm_communities_are_countries(tmp_path, real_data):
    assert lastfm_ami(real_data, tmp_path, seed=0, threads=1) >= 0.64


@pytest.mark.parametrize("graph", ["us-legislators", "politics-uk"])
def test_communities_repeat_and_keep_up_with_leiden(tmp_path, real_data, graph):
    found, _ = measure(real_data / graph, tmp_path, seeds=[0, 1])
    assert found["best level"] > found["Leiden's best"] - 0.02
    assert found["community"] > found["best level"] - 0.05
    assert found["agreement"] > 0.93
    assert found["sure kept"] > 0.95


def test_missing_labels_do_not_fall_on_one_camp(study, real_data):
    folder = real_data / "conover-2010"
    study.run(retweets=folder / "retweets.csv", min_weight=1, sizes=[1000], walks=4)
    sides = pd.read_csv(folder / "labels.csv", dtype=str).set_index("id")["side"]
    missing = study.labels().set_index("account")["community_1000"].isna()
    assert missing.groupby(sides).mean().max() < 0.02
