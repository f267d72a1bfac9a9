"""The command, as a user runs it. No time is asserted."""

import json
import shutil
from xml.etree import ElementTree

import pytest

import workloads
from harness import sweep
from harness.process import Run
from harness.session import Result
from run import main

needs_compiler = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")


@pytest.fixture
def bench(tmp_path):
    def run(mode, *options):
        assert main([mode, *map(str, options), "--cache", str(tmp_path)]) == 0
        return json.loads((tmp_path / "results" / f"{mode}.json").read_text())

    return run


@needs_compiler
def test_a_quick_run_measures_whichever_peers_are_installed(bench, tmp_path):
    results = bench("speed", "--quick", "--workloads", "gaps")["results"].values()
    ran = {result["contender"]: result for result in results if not result["missing"]}
    assert ran["c45fast"]["tree_check"] == "same"
    for figure in ("size", "accuracy"):
        ours, reference = (ran[name]["summary"][figure] for name in ("c45fast", "C-reference"))
        assert ours == pytest.approx(reference)
    for name, result in ran.items():
        assert result["summary"]["accuracy"]["median"] > 0.5, name  # guessing gives about 0.35
        assert name == "c45fast" or set(result["over_ours"]) == {"fit", "predict"}
    pytest.importorskip("matplotlib")
    assert ElementTree.parse(tmp_path / "results" / "speed.svg").getroot().tag.endswith("svg")


def test_a_target_is_judged_by_the_ratio_of_its_measurements(bench):
    saved = bench("targets", "--quick", "--workloads", "loans", "--only", "threads")
    two, one = (result["summary"]["fit"]["median"] for result in saved["results"].values())
    [[*_, verdict]] = saved["report"][0]["rows"]
    assert verdict == ("met" if one / two >= 1.7 else "NOT MET")


def test_a_folder_of_plain_files_is_cross_validated(bench, tmp_path):
    table = workloads.make("loans", 60)
    table.assign(label=table["education"]).to_csv(tmp_path / "copied.csv", index=False)
    summary, each = bench("accuracy", tmp_path, "--only", "c45fast", "--folds", 3)["report"]
    assert summary["title"] == "3-fold cross-validation on 1 table"
    assert each["rows"] == [["copied", "0.0 (6)"]]


def test_a_sweep_sets_each_feature_beside_another_job(bench):
    saved = bench("sweep", "--sizes", "200,100", "--only", "read-csv,fit-id3,export")
    rows = {row[0]: row for row in saved["report"][0]["rows"]}
    assert {"read-csv", "fit-id3", "export-sql"} <= set(rows)
    assert "fit-id3-missing-mode" not in rows
    times = {(r["contender"], r["rows"]): r["summary"]["fit"] for r in saved["results"].values()}
    ratios = [
        times["c45fast read-csv", size]["median"] / times["pyarrow-csv", size]["median"]
        for size in (100, 200)
    ]
    shown = [float(ratio[:-1]) for ratio in rows["read-csv"][4].split(" / ")]
    assert shown == pytest.approx(ratios, rel=0.01)


def test_a_sweep_flags_every_size_at_which_a_peer_is_quicker():
    sizes, ours, theirs = [10, 100, 1000], {10: 3, 100: 4, 1000: 5}, {10: 1, 100: 8}
    assert sweep.compared(ours, theirs, sizes, True) == ["3.00x / 0.500x / -", "slower at 10"]
    assert sweep.compared(ours, theirs, sizes, False)[1] == ""


def test_a_sweep_flags_steep_growth_and_gives_up_on_the_hopeless():
    assert sweep.is_steep({1000: 0.1, 10_000: 10})
    assert not sweep.is_steep({1000: 0.1, 10_000: 1.4})
    series = {n: Result("t", n, "job", [Run({"fit": t})]) for n, t in ((10, 1.0), (20, 2.0))}
    assert sweep.is_hopeless(series, 300, limit=20)
    assert not sweep.is_hopeless(series, 100, limit=20)
    assert sweep.is_hopeless({10: Result("t", 10, "job", [Run(over_limit=20)])}, 11, limit=20)


def test_an_absent_file_is_one_message(tmp_path, capsys):
    assert main(["--csv", str(tmp_path / "absent.csv"), "--cache", str(tmp_path)]) == 2
    assert "absent.csv" in capsys.readouterr().err


def test_the_cluster_mode_counts_the_traffic(bench, capsys):
    bench("cluster", "--only", "speed", "--rows", 20_000, "--repeats", 1)
    rows = (line.split("|") for line in capsys.readouterr().out.splitlines() if "|" in line)
    figures = {name.strip(): value.strip() for _, name, value, _ in rows}
    assert figures["hand-over size"] == "10,000 cases"
    assert figures["encoded table"] == "1 MB"  # 20,000 rows of 20 two-byte codes
    assert figures["moved between workers"] != "0 MB"
