import json
import os
import signal
import subprocess
import sys
import time
from subprocess import PIPE

import pytest
from command_line import COMMAND, WEATHER, output, trained, write

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def imported_by(*argv):
    script = (
        "import os, sys; from c45fast.cli.main import run\n"
        "try: run(sys.argv[1:])\n"
        "finally: print(*sys.modules, file=sys.stderr, flush=True); os._exit(0)"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script, *argv], stderr=PIPE, check=True)
    assert b"c45fast: error" not in done.stderr
    return set(done.stderr.decode().split())


def test_nothing_large_is_imported_without_need(tmp_path):
    model = tmp_path / "m.c45"
    assert {"argparse", "numpy", "pyarrow"} & imported_by("train", "--help") == {"argparse"}
    for argv in (
        ["train", WEATHER, "-o", model, "--test", WEATHER],
        ["predict", model, WEATHER, "--proba", "--carry", "play"],
    ):
        assert {"pyarrow", "pandas", "sklearn", "ssl"} & imported_by(*argv) == {"pyarrow"}


def test_users_text_cannot_drive_a_terminal(tmp_path):
    odd = "a\x1b[2J\x9b\u202eb"
    data = write(tmp_path / "d.csv", f"x{odd},y{odd}", *[f"{odd},{odd}", "c,c"] * 3)
    model = trained(tmp_path, data)
    for argv in (
        ["train", data],
        ["predict", model, data],
        ["evaluate", model, data],
        ["show", model],
        ["show", model, "--format", "json"],
    ):
        text = output(*argv, terminal=True)
        assert "[2J" in text
        assert text.replace("\n", "").isprintable()
    assert json.loads(text)["attribute"] == f"x{odd}"
    assert odd in output("predict", model, data)


@posix
def test_a_closed_pipe_ends_quietly(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "show", trained(tmp_path)], stdout=writing, stderr=PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_output(tmp_path, number):
    (folder := tmp_path / "out").mkdir()
    argv = [*COMMAND, "predict", trained(tmp_path), "-", "-o", folder / "out.csv"]
    with subprocess.Popen(
        argv,
        stdin=PIPE,
        stderr=PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not os.listdir(folder):
            time.sleep(0.01)
        process.send_signal(number)
        assert (process.wait(30), process.stderr.read()) == (-number, b"")
    assert os.listdir(folder) == []


@posix
def test_dev_stdout_is_appended_to_and_closed_streams_do_no_harm(tmp_path):
    log = write(tmp_path / "log", "earlier")
    argv = [*COMMAND, "predict", trained(tmp_path), WEATHER, "-o", "/dev/stdout"]
    with open(log, "a") as file:
        subprocess.run(argv, stdout=file, preexec_fn=lambda: os.close(2), check=True)
    assert log.read_text().split()[:3] == ["earlier", "prediction", "no"]


def test_json_has_infinity_as_a_number(tmp_path):
    data = tmp_path / "d.csv"
    data.write_text("x,c\n" + "-inf,u\n" * 4 + "1,v\n" * 4)
    assert '"threshold": -1e999' in output("gains", data, "--json")
