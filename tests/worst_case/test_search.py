import pytest

import sweep
from sweep.game import referee
from sweep.worst_case.attack import attack
from tests.worst_case.arenas import arena
from tests.worst_case.learners import DeafToTheLast, Fragile, Hasty, Liar, Trusting


def test_dt_expat_errs_on_nearly_every_round():
    assert attack(arena("dt_expat", 16, 4096, 64), 128 * 4096).mistakes >= 0.9 * 4096


@pytest.mark.parametrize("seed", range(3))
def test_expat_does_far_worse_than_against_phases(seed):
    phases = sweep.play("expat", "phases", n=4096, T=4096, k=16)
    outcome = attack(arena("expat", 4096, 4096, 16, seed=seed), 256 * 4096)
    assert phases["mistakes"] == 273
    assert 450 <= outcome.mistakes <= phases["upper_bound"]


@pytest.mark.parametrize("learner", [Hasty, Trusting, DeafToTheLast])
def test_planted_bugs_break_the_bound(learner):
    table = arena(learner, 12, 256, 2)
    assert attack(table, 256 * 256).mistakes > learner().bound(table.cell, 2)


@pytest.mark.parametrize(("n", "k"), [(20, 0), (12, 3)])
def test_reaches_the_known_worst_case_of_greedy(n, k):
    assert attack(arena("greedy", n, 200, k), 128 * 200).mistakes == n * (k + 1) - 1


def test_reaches_the_known_worst_case_of_halving_under_full_feedback():
    assert attack(arena("halving", 16, 100, 0, "full"), 200 * 100).mistakes == 4


@pytest.mark.parametrize("learner", ["expat", "exp4at"])
@pytest.mark.parametrize("games", [32, 150, 700])
def test_stays_within_the_budget(learner, games, monkeypatch):
    played, play = [], referee.play
    monkeypatch.setattr(referee, "play", lambda *given: played.append(1) or play(*given))
    outcome = attack(arena(learner, 16, 100, 1), games * 100)
    assert 100 * len(played) == outcome.rounds
    assert games * 50 < outcome.rounds <= games * 100


def test_the_order_in_which_tasks_run_changes_nothing():
    def backwards(function, items):
        return [function(item) for item in list(items)[::-1]][::-1]

    for learner in ("expat", "exp4at"):
        table = arena(learner, 16, 100, 1)
        assert attack(table, 300 * 100) == attack(table, 300 * 100, backwards)


def test_a_false_claim_to_be_deterministic_is_reported():
    with pytest.raises(sweep.GameError, match="Liar claims to be deterministic"):
        attack(arena(Liar, 16, 200, 60), 64 * 200)


def test_a_learner_that_fails_is_reported_with_its_line():
    with pytest.raises(sweep.GameError, match=r"on a true positive \(.*learners.py, line"):
        attack(arena(Fragile, 16, 100, 2), 64 * 100)


def test_search_is_an_adversary():
    row = sweep.play("expat", "search", n="2^30", T=4096, k=16)
    assert row["exact"]
    assert row["mistakes"] > 1.5 * sweep.play("expat", "phases", n="2^30", T=4096, k=16)["mistakes"]


def test_search_does_not_know_the_coins_of_the_scored_learner():
    rows = [sweep.play("coin", "search", n=4, T=100, k=100, replicate=i) for i in range(20)]
    assert abs(sum(row["mistakes"] for row in rows) / 20 - 50) < 4 * 5 / 20**0.5


def test_search_fails_rather_than_pass_for_exhaustive():
    exhaustive = {"name": "search", "exhaustive": True}
    assert sweep.play("expat", exhaustive, n=2, T=12, k=1)["mistakes"] == 10
    with pytest.raises(sweep.GameError, match="not exhaustive"):
        sweep.play("expat", exhaustive | {"budget": "40 * T"}, n=4, T=16, k=0)
    with pytest.raises(sweep.InputError, match="n <= 8"):
        sweep.play("expat", exhaustive, n=9, T=16, k=0)
