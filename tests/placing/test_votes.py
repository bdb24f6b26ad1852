import numpy as np
import pytest

from graphkit.core.arrays import UNASSIGNED, Csr, offsets
from graphkit.placing.many_edges import as_if_kept, fit_bar
from graphkit.placing.votes import EdgeSample, Votes, fit_mixing, trust_in

COMMUNITIES, SIZE = 12, 50
LABELS = np.repeat(np.arange(1, COMMUNITIES + 1, dtype=np.int32), SIZE)


def neighbours(random, own, inside):
    """One for each entry of `own`: in that community with this chance, and else anywhere."""
    member = (own - 1) * SIZE + random.integers(SIZE, size=len(own))
    anyone = random.integers(len(LABELS), size=len(own))
    return np.where(random.random(len(own)) < inside, member, anyone)


def sample_of(random, inside, partner=LABELS):
    sources = random.integers(len(LABELS), size=200_000)
    targets = neighbours(random, partner[sources], inside)
    return EdgeSample.of(sources, targets, np.ones(len(sources)), np.ones(len(LABELS)))


def votes(lists, weights=None):
    indices = np.concatenate(lists).astype(np.uint32)
    weights = None if weights is None else np.array(weights, np.float32)
    return Votes(Csr(offsets([len(each) for each in lists]), indices, weights))


@pytest.mark.parametrize("edges", [1, 2, 4])
@pytest.mark.parametrize("inside", [0.3, 0.7])
def test_confidence_is_the_posterior_of_the_model_that_drew_the_edges(edges, inside):
    random = np.random.default_rng(0)
    mixing = fit_mixing(LABELS, sample_of(random, inside))
    lists = neighbours(random, np.repeat(LABELS, edges), inside).reshape(-1, edges)
    labels, confidence = votes(lists).choose(LABELS, None, mixing)

    chances = inside * np.eye(COMMUNITIES) + (1 - inside) / COMMUNITIES
    posterior = chances[LABELS[lists] - 1].prod(axis=1)
    posterior /= posterior.sum(axis=1, keepdims=True)
    most, settled = posterior.max(axis=1), labels != UNASSIGNED
    assert settled[most > 0.53].all()
    assert not settled[most < 0.47].any()
    np.testing.assert_allclose(confidence[settled], most[settled], atol=0.03)
    assert (labels == posterior.argmax(axis=1) + 1)[most > 0.53].all()


def test_where_blocks_link_to_other_blocks_an_account_joins_its_like():
    partner = (LABELS - 1 ^ 1) + 1
    mixing = fit_mixing(LABELS, sample_of(np.random.default_rng(0), 0.8, partner))
    assert list(votes([[0, 1], [SIZE], []]).choose(LABELS, None, mixing)[0]) == [2, 1, UNASSIGNED]


def test_kindred_communities_make_two_agreeing_edges_less_sure():
    count, kin = 100, 10  # each community is one account
    families = np.kron(np.eye(count // kin), np.ones((kin, kin)))
    chances = 0.3 * np.eye(count) + 0.5 * families / kin + 0.2 / count
    pairs = np.repeat(np.arange(chances.size), np.round(1000 * chances.ravel()).astype(int))
    sample = EdgeSample.of(*np.divmod(pairs, count), np.ones(len(pairs)), np.ones(count))
    labels = np.arange(1, count + 1, dtype=np.int32)
    confidence = votes([[0, 0]]).choose(labels, None, fit_mixing(labels, sample))[1]
    posterior = chances[0, 0] ** 2 / (chances[0] @ chances[0])
    assert confidence[0] == pytest.approx(posterior, abs=0.01)


def test_a_tiny_community_is_as_likely_as_its_huge_kin_when_each_has_one_edge():
    sizes = np.array([1, 2000, 20_000])  # the first two are kin
    kin = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1]]) * sizes
    chances = 0.5 * np.eye(3) + 0.5 * kin / kin.sum(axis=1, keepdims=True)
    pairs = np.repeat(np.arange(9), 100)
    labels = np.repeat(np.arange(1, 4, dtype=np.int32), sizes)
    ends = offsets(sizes)[np.stack(np.divmod(pairs, 3))]
    weights = (sizes[:, None] * chances).ravel()[pairs]
    mixing = fit_mixing(labels, EdgeSample.of(*ends, weights, np.ones(len(labels))))
    posterior = sizes * chances[:, 0] * chances[:, 1]
    confidence = votes([[0, 1]]).choose(labels, None, mixing)[1]
    assert confidence[0] == pytest.approx(posterior.max() / posterior.sum(), abs=0.01)


def test_only_the_classes_that_send_most_are_tied_to_one(monkeypatch):
    monkeypatch.setattr("graphkit.placing.votes._MOST_TIES", 2)
    shares = np.eye(COMMUNITIES)
    shares[1:4, 0] = 0.5, 2, 0.7
    ends = SIZE * np.stack(np.divmod(np.repeat(np.arange(shares.size), 100), COMMUNITIES))
    weights = np.repeat(shares.ravel(), 100)
    mixing = fit_mixing(LABELS, EdgeSample.of(*ends, weights, np.ones(len(LABELS))))
    assert list(mixing.tied[mixing.starts[1] : mixing.starts[2]]) == [1, 3]


def test_a_heavy_edge_outweighs_light_ones_in_any_unit():
    mixing = fit_mixing(LABELS, sample_of(np.random.default_rng(0), 0.8))
    for unit in (1e-20, 1, 1e20):
        weights = np.array([50, 1, 1, 0]) * unit
        found = votes([[0, SIZE, SIZE + 1], [0]], weights).choose(LABELS, None, mixing)[0]
        assert list(found) == [1, UNASSIGNED]


def test_a_doubtful_neighbour_settles_nothing():
    sample, confidence = sample_of(np.random.default_rng(0), 0.8), np.full(len(LABELS), 0.9)
    confidence[0] = 0.3
    trust = trust_in(LABELS, confidence.astype(np.float32), sample)
    found = votes([[0], [1]]).choose(LABELS, trust, fit_mixing(LABELS, sample))[0]
    assert list(found) == [UNASSIGNED, 1]


def test_many_edges_give_a_community_only_if_they_bear_it_out():
    model = fit_bar(LABELS, sample_of(np.random.default_rng(0), 0.8))
    everywhere = np.arange(0, len(LABELS), SIZE // 2)
    lists = [everywhere, np.append(everywhere, SIZE + np.arange(1, 13)), [0, 1, 2, 3, SIZE]]
    labels, confidence = as_if_kept(votes(lists).of(np.arange(3)), LABELS, model)
    assert list(labels) == [UNASSIGNED, 2, 1]
    assert np.isnan(confidence[0])
    assert (confidence[1:] > 0.99).all()
