"""Connectivity, routes and depths, against SciPy and against trying everything."""

from itertools import combinations, pairwise, permutations, product

import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components

from clinecast.acoustics.network.connectivity import is_connected, joined_ashore, needed_links
from clinecast.acoustics.network.depths import DepthSearch
from clinecast.acoustics.network.routes import best_routes
from clinecast.acoustics.sediment import Seabeds, Sediment


def margins(seed, nodes=5, draws=60):
    """On (draw, node, node). All links feel one sea, and each has its own luck too."""
    random = np.random.default_rng(seed)
    own = random.normal(0, 4, (nodes, nodes)) + random.normal(0, 2, (draws, nodes, nodes))
    upper = np.triu(own + random.normal(0, 2, (draws, 1, 1)), 1)
    return upper + upper.swapaxes(1, 2)


@pytest.mark.parametrize("seed", range(4))
def test_a_network_is_connected_when_scipy_says_so(seed):
    margin_db = margins(seed)
    expected = [connected_components(each >= 0)[0] == 1 for each in margin_db]
    assert is_connected(margin_db).tolist() == expected and len(set(expected)) == 2


def test_two_gateways_need_not_hear_each_other():
    margin_db = np.full((1, 4, 4), -20.0)
    margin_db[0, [0, 1, 2, 3], [1, 0, 3, 2]] = 5, 5, 2, 2
    assert not is_connected(margin_db).any()
    assert is_connected(joined_ashore(margin_db, [0, 3])).all()
    assert list(needed_links(margin_db).items()) == [((2, 3), (1, 2)), ((0, 1), (1, 5))]


def test_the_weakest_link_is_the_least_likely_and_not_the_one_with_least_margin():
    margin_db = np.full((100, 3, 3), -20.0)
    margin_db[:, [0, 1], [1, 0]] = 1
    margin_db[3:, [1, 2], [2, 1]] = 9
    assert list(needed_links(margin_db).items()) == [((1, 2), (0.97, 9)), ((0, 1), (1, 1))]


@pytest.mark.parametrize("seed", range(4))
def test_no_other_route_is_much_surer(seed):
    holds = margins(seed) >= 0

    def chance(nodes):
        return np.all([holds[:, a, b] for a, b in pairwise(nodes)], 0).mean()

    for (a, b), route in best_routes(holds).items():
        others = set(range(5)) - {a, b}
        best = max(chance([a, *via, b]) for hops in range(4) for via in permutations(others, hops))
        assert route.chance == pytest.approx(best, abs=0.02)
        assert not route.nodes or chance(route.nodes) == route.chance


def test_links_that_fail_together_make_a_surer_route_than_their_product():
    holds, draw = np.zeros((100, 3, 3), bool), np.arange(100)
    for (a, b), share in {(0, 1): 80, (1, 2): 80, (0, 2): 70}.items():
        holds[:, a, b] = holds[:, b, a] = draw < share
    assert best_routes(holds)[0, 2] == ([0, 1, 2], 0.8)


def test_the_depth_search_nearly_always_finds_the_best_of_all_plans():
    found = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        margins_db = {
            pair: random.normal(0, 3, (3, 3, 2, 1)) + random.normal(0, 1, (3, 3, 2, 10))
            for pair in combinations(range(4), 2)
        }
        search = DepthSearch(margins_db, [3] * 4, [])
        every = [search.worst_odds(list(picks)) for picks in product(range(3), repeat=4)]
        found.append(np.mean(np.less_equal(every, search.worst_odds(search.best()))))
    assert min(found) > 0.95 and np.median(found) == 1


def test_drawn_sediments_have_the_stated_doubt():
    beds = Seabeds.drawn(Sediment.parse("sand"), 40, members=50, fewest=100)
    assert beds.speed_m_s.shape == (2, 50)
    assert (beds.speed_m_s.mean(), beds.speed_m_s.std()) == pytest.approx((1650, 40), abs=0.5)
