"""Command lines that a newcomer might type."""

import pytest
from command_line import WEATHER, output, refusal, trained, write

GOLF = WEATHER.with_name("golf")


@pytest.mark.parametrize(
    "line",
    ["train M", "cv M", "gains M", "predict T M", "evaluate T M", "train T --test M"],
)
def test_a_model_in_place_of_a_table(line, tmp_path):
    files = {"M": trained(tmp_path), "T": WEATHER}
    message = refusal(*(files.get(word, word) for word in line.split()))
    assert f"{files['M']} is a model, not a table" in message


@pytest.mark.parametrize("line", [("train", WEATHER), ("rules", WEATHER), ("c4.5", "-f", GOLF)])
def test_a_model_is_not_saved_over_a_table(line, tmp_path):
    table = write(tmp_path / "held-out.CSV", "a,b", "1,2")
    assert f"would overwrite {table}" in refusal(*line, "-o", table)
    assert table.read_text() == "a,b\n1,2\n"


def test_text_is_not_written_over_a_model(tmp_path):
    model = trained(tmp_path)
    other = tmp_path / "other.c45"
    other.write_bytes(model.read_bytes())
    for line in ("predict", model, WEATHER), ("show", model):
        assert f"overwrite the model {other}" in refusal(*line, "-o", other)
    assert other.read_bytes() == model.read_bytes()


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.csv.gz"])
def test_text_is_not_named_as_something_else(name, tmp_path):
    assert "plain text" in refusal("predict", trained(tmp_path), WEATHER, "-o", tmp_path / name)
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("--traget play", "--traget play (did you mean --target?)"),
        ("--min_cases=3", "--min_cases=3 (did you mean --min-cases?)"),
        ("--ignore windy humidity", "quote a pattern for several files"),
        ("--verbose", "arguments: --verbose"),
    ],
)
def test_spare_words_lead_to_the_commands_own_help(words, hint):
    assert f"{hint}. See `c45fast train --help`." in refusal("train", WEATHER, *words.split())


def test_a_stem_may_be_one_of_its_files():
    assert output("c4.5", "-f", f"{GOLF}.names") == output("c4.5", "-f", GOLF)
