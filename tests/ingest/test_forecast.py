import pytest

from graphkit import simulate_crawl
from graphkit.errors import ResourceError
from graphkit.ingest.edges import plan_partitions
from graphkit.ingest.forecast import survey
from graphkit.ingest.options import BuildOptions


@pytest.fixture(scope="module")
def follows(tmp_path_factory):
    return simulate_crawl(tmp_path_factory.mktemp("crawl"), 0.01).follows


def test_the_survey_is_near_what_pruning_keeps(follows, study):
    files = {path: path.name for path in follows.iterdir()}
    (sources,) = plan_partitions(files, BuildOptions(), False, 10**9)
    accounts, edges = survey(sources, BuildOptions(), 5)
    study.build(follows)
    pruned = study.prune()
    assert accounts == pytest.approx(pruned["nodes"], rel=0.05)
    assert edges == pytest.approx(pruned["undirected_edges"], rel=0.1)


def test_a_model_that_cannot_fit_is_refused_before_the_build(follows, study):
    with pytest.raises(ResourceError, match=r"about [56]\d,\d\d\d accounts.*embed needs 2\.\d GiB"):
        study.run(follows, dim=4096, memory="1.5GiB", hubs_first=False)
    assert study.info() == {}


def test_a_forecast_alone_refuses_nothing(follows, study):
    study.run(follows, min_degree=200, dim=4096, memory="1.5GiB", walks=1, length=2, sizes=[100])
    assert study.info()["follows"]["embed"]["dim"] == 4096
