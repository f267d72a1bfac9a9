import pickle
import signal
import threading

import numpy as np
import pytest

from c45fast import C45Classifier, DataError, ID3Classifier, load
from c45fast.learn import builder


def test_a_tree_thousands_of_levels_deep(tmp_path):
    X = np.arange(3000.0)[:, None]
    y, weights = np.arange(3000) % 2, np.full(3000, 40)
    model = C45Classifier().fit(X, y, weights)
    assert model.get_depth() == 2999
    model.save(tmp_path / "deep.c45")
    for copy in (model, load(tmp_path / "deep.c45"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(X), y)
    np.testing.assert_allclose(model.predict_proba([[np.nan]]), [[0.5, 0.5]])
    assert model.to_text().count("(40.0)") == 3000


@pytest.fixture
def _python_takes_interrupts():
    """The JVM that the PMML tests start takes SIGINT for itself, and would end the whole run."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.usefixtures("_python_takes_interrupts")
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_an_interrupt_ends_a_fit_whose_kernel_is_still_running():
    rng = np.random.default_rng(0)
    model, released = C45Classifier(), threading.Event()
    training = model.encode(rng.normal(size=(50_000, 4)), rng.integers(0, 2, 50_000))

    def stall(stage, _):
        if stage == "growing" and not released.is_set():
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            released.wait()

    with pytest.raises(KeyboardInterrupt):
        model.fit_encoded(training, stall)
    released.set()
    assert not hasattr(model, "tree_")


def test_progress_reaches_the_end_of_each_stage():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2000, 3))
    X[rng.random(X.shape) < 0.1] = np.nan
    model, last = C45Classifier(), {}
    model.fit_encoded(model.encode(X, np.nansum(X, axis=1) > 0), last.__setitem__)
    assert last == pytest.approx({"sorting": 0, "growing": 1})


def test_a_tree_that_divided_cases_blow_up_is_refused(monkeypatch):
    monkeypatch.setattr(builder, "MOST_NODES_PER_ROW", 1)
    rng = np.random.default_rng(0)
    X = rng.integers(0, 60, (2000, 6)).astype(float)
    X[rng.random(X.shape) < 0.4] = np.nan
    y = rng.integers(0, 2, 2000)
    with pytest.raises(DataError, match="missing='mode'"):
        ID3Classifier().fit(X, y)
    assert len(ID3Classifier(missing="mode").fit(X, y).tree_) < 4000
