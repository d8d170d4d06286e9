import json
from pathlib import Path

import polars as pl
import pytest

import sweep
from sweep.classes import explicit
from sweep.classes.random import RandomClass
from sweep.errors import InputError
from tests.classes import brute

PETS = "photo,sketch,scan\ncat,cat,cat\ndog,dog,dog\ncat,dog,fox\nfox,fox,dog\nfox,cat,cat\n"
STEPS = "a,b,c\n0,0,0\n0,0,1\n0,1,1\n1,1,1\n"


@pytest.fixture
def measure(tmp_path):
    def dims(text, **options):
        (tmp_path / "class.csv").write_text(text)
        return sweep.dims(tmp_path / "class.csv", **options)

    return dims


def with_first(text, *cells):
    return "".join(f"{c},{line}\n" for c, line in zip(cells, text.splitlines(), strict=True))


@pytest.mark.parametrize(
    ("spec", "width", "verdict"),
    [
        ({"name": "hamming_ball", "d": 0}, 1, "easy"),
        ("singletons", 2, "hard"),
        ({"name": "hamming_ball", "d": 3}, 4, "hard"),
        ("thresholds", "infinite", "unlearnable"),
        ("all_functions", "infinite", "unlearnable"),
        ("constants", None, None),
    ],
)
def test_a_family_has_its_place_in_the_trichotomy(spec, width, verdict):
    found, larger = (sweep.dims(spec, n=n, width=6) for n in ("10^6", "10^9"))
    assert (found["effective_width"], found["verdict"]) == (width, verdict)
    if verdict:  # the effective width is the first w whose D_w does not grow
        bounded = [w for w in range(1, 7) if found[f"d{w}"] == larger[f"d{w}"]]
        assert min(bounded, default="infinite") == width


def test_the_known_values_come_through_a_file(measure):
    for known in json.loads(Path(__file__).with_name("known_dimensions.json").read_text()):
        rows = known["rows"].split()
        header = [f"x{x}" for x in range(len(rows[0]))]
        lines = zip(["hypothesis", *range(len(rows))], [header, *rows], strict=True)
        found = measure("".join(f"{name},{','.join(row)}\n" for name, row in lines), k=2)
        known["d1_k"] = known.get("d1_k2")
        keys = ["ldim", "bldim", "projection", *(["d1", "d2", "d1_k"] if "d1" in known else [])]
        assert [found[key] for key in keys] == [known[key] for key in keys], known["name"]


def test_a_table_is_easy_and_acts_hard_for_a_while(measure, tmp_path):
    found = measure(STEPS, k=1)
    assert (found["verdict"], found["d1"], found["hard_until"]) == ("easy", 3, 18)
    assert "D_1 <= |H| - 1" in " ".join(found["notes"])
    path = str(tmp_path / "class.csv")
    for T in (18, 1800):
        assert sweep.play("narrow", "phases", hypothesis_class=path, T=T, k=1)["mistakes"] == 6


def branches(tree):
    """The (instance, edge) pairs on the way to each leaf of a drawing."""
    top, *lines = tree.splitlines()
    nodes, path = [top], []
    for line in lines:
        level = line.index("- ") // 3
        edge, below = line.split("- ")[1].split(": ")
        path[level:], nodes[level + 1 :] = [(nodes[level], edge)], [below]
        if below == "leaf":
            yield list(path)


def test_the_witnesses_are_shattered(measure):
    found = measure(PETS)
    header, *lines = (line.split(",") for line in PETS.split())
    rows = [dict(zip(header, line, strict=True)) for line in lines]
    assert found["bldim"] == brute.bldim(frozenset(map(tuple, lines))) == 3
    full, bandit = (list(branches(found["witness"][key])) for key in ("ldim", "bldim"))
    assert len(set(map(tuple, full))) == 2 ** found["ldim"] == 4
    assert all(any(all(h[x] == y for x, y in path) for h in rows) for path in full)
    assert set(map(len, bandit)) == {3}
    assert all(any(all(f"not {h[x]}" != y for x, y in path) for h in rows) for path in bandit)


@pytest.mark.parametrize(
    "text",
    [
        STEPS + "0,0,1\n",
        STEPS.replace(",", ";").replace("0", "no").replace("1", "YES"),
        STEPS.replace("0", "-1"),
        STEPS.replace("0", "ham").replace("1", "spam"),
        "My class\n\n" + STEPS,
        STEPS.replace("a,b,c", "0,1,2"),
        with_first(STEPS, "", 0, 1, 2, 3),
        STEPS.removeprefix("a,b,c\n"),
        with_first(with_first(STEPS, "rule", *"pqrs"), "", 0, 1, 2, 3),
        "a,b,c,Name\n0,0,0,p\n0,0,1,q\n0,1,1,r\n1,1,1,s\n",
        "a,b,c,Remarks\n0,0,0,ok\n0,0,1,\n0,1,1,ok\n1,1,1,new\n",
        with_first(STEPS, "ID", 1, 2, 3, 4),
        with_first(STEPS, "threshold", "none", "high", "low", "all"),
    ],
)
def test_other_spellings_of_a_table_give_the_same_dimensions(measure, text):
    found = measure(text)
    assert [found[key] for key in ("n", "instances", "ldim", "d1", "d2")] == [4, 3, 2, 3, 2]


def test_a_parquet_table(tmp_path):
    pl.read_csv(PETS.encode()).write_parquet(tmp_path / "pets.parquet")
    assert sweep.dims(tmp_path / "pets.parquet")["bldim"] == 3


def test_a_word_among_numbers_is_a_slip_unless_declared_a_label(measure):
    text = STEPS + "1,abstain,0\n"
    with pytest.raises(InputError, match="line 6, column 'b': 'abstain' is a word among numbers"):
        measure(text)
    assert measure(text, overrides={"mixed": True})["projection"] == 3


def test_a_first_column_in_doubt_is_asked_about(measure):
    text = with_first(STEPS, "rank", 5, 6, 7, 8)
    with pytest.raises(InputError, match="may hold names or labels"):
        measure(text)
    assert measure(text, overrides={"names": True})["instances"] == 3
    assert measure(text, overrides={"class.names": False})["projection"] == 4


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("0,1\n1,0\n1,1\n", {}, "may be a hypothesis or the header"),
        ("a,b\n0,1\n1,\n", {}, "line 3, column 'b'"),
        (STEPS, {"n": 3}, "sets its own n"),
        (STEPS, {"levels": 11}, "from 1 to 10"),
        (STEPS, {"overrides": {"d": 2}}, "unknown table parameter"),
    ],
)
def test_bad_input_gets_a_clear_error(measure, text, options, message):
    with pytest.raises(InputError, match=message):
        measure(text, **options)


def test_past_the_budget_a_dimension_is_a_range(monkeypatch):
    monkeypatch.setattr(explicit, "BUDGET", 1000)
    monkeypatch.setattr(explicit, "_ROW_BUDGET", 1000)
    found = sweep.dims({"name": "random", "rows": 200, "p": 0.5, "seed": 11}, n=30, k=1)
    low, high = found["bounds"]["d1"]
    assert found["d1"] is found["d1_k"] is None
    assert 7 < low < high <= 30
    assert found["bounds"]["d1_k"] == [2 * low + 1, 2 * high + 1]


def test_the_width_1_witness_is_as_deep_as_d1_past_the_budget_of_a_row(monkeypatch):
    monkeypatch.setattr(explicit, "_ROW_BUDGET", 0)
    drawn = {"rows": 40, "p": 0.5, "seed": 3}
    found, cls = sweep.dims({"name": "random", **drawn}, n=16), RandomClass(16, **drawn)
    edge = [int(name[1:]) for name in found["witness"]["d1"].split(", ")]
    assert len(cls.chain(16)) < len(edge) == found["d1"]
    space = cls.whole()
    for x in edge:
        assert list(space.labels(x)) == [0, 1]
        space = space.given(x, 0)


def test_a_written_out_family_is_not_called_easy_as_a_whole():
    assert "not its family" in " ".join(sweep.dims("glued", n=4)["notes"])


def test_a_matrix_is_refused_with_the_way_to_give_it():
    with pytest.raises(InputError, match="save a matrix as CSV"):
        sweep.dims([[0, 1]])


def test_the_command(cli, tmp_path):
    done = cli("dims", "hamming_ball", "-n", "10^9", "--set", "d=2", "-k", 3, "--json")
    found = json.loads(done.stdout)
    assert [found[key] for key in ("ldim", "d2", "d1_k")] == [2, 10**9, 4 * 10**9]
    (tmp_path / "pets.csv").write_text(PETS.replace("cat", "[bold]cat"))
    shown = cli("dims", "pets.csv", cwd=tmp_path).stdout
    assert ["BLdim", "3"] in [line.split() for line in shown.splitlines()]
    assert "not [bold]cat: " in shown
    failed = cli("dims", "singelton")
    assert failed.returncode == 2
    assert "did you mean 'singletons'" in failed.stderr
