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
    assert blogcatalog_micro_f1(real_data, tmp_path, seed=0, threads=1) >= 0.39


def test_lastfm_communities_are_countries(tmp_path, real_data):
    assert lastfm_ami(real_data, tmp_path, seed=0, threads=1) >= 0.64
