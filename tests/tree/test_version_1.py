"""Model files that release 0.1.0 saved from a synthetic table, and what it answered with them.

They stand for users' files, so they are never made again.
"""

import io
import json
from pathlib import Path

import numpy as np
import pytest
from model_files import state_of

from c45fast import load
from c45fast.tree.file import read_state

FOLDER = Path(__file__).parent / "version_1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text("utf-8"))

each_model = pytest.mark.parametrize("name", ANSWERS["models"])


@each_model
def test_it_answers_as_it_did(name):
    model, rows, then = load(FOLDER / f"{name}.c45"), ANSWERS["rows"], ANSWERS["models"][name]
    assert model.size_ == then["size"]
    assert model.predict(rows).tolist() == then["classes"]
    np.testing.assert_allclose(model.predict_proba(rows), then["probabilities"], atol=1e-11)
    if "decisions" in then:
        assert model.decide(rows).tolist() == then["decisions"]


@each_model
def test_nothing_is_lost_when_it_is_saved_again(name):
    path = FOLDER / f"{name}.c45"
    np.testing.assert_equal(state_of(load(path)), read_state(io.BytesIO(path.read_bytes())))
