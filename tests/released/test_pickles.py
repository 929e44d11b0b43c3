"""Estimators that were fitted and pickled by the release load, answer as they did, and fit again."""

import json
import pickle
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from sklearn.base import clone

from released.cases import SAVED, outputs
from released.comparing import losses, plain
from support.machine import ROOT

FILES, RECORDED = {}, {}
for release in ("12ada02", "b7a4fb9"):
    with tarfile.open(SAVED.with_name(release) / "estimators.tar.xz") as archive:
        FILES |= {f"{release}/{member.name}": archive.extractfile(member).read() for member in archive}
    RECORDED |= {
        f"{release}/{name}": own for name, own in json.loads(FILES[f"{release}/outputs.json"]).items()
    }

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def loaded(name):
    return pickle.loads(FILES[f"{name}.pickle"])


@pytest.mark.parametrize("name", RECORDED)
def test_a_pickle_answers_as_it_did_and_can_be_saved_again(name):
    estimator, given = loaded(name), [np.array(values) for values in RECORDED[name]["given"]]
    for copy in (estimator, pickle.loads(pickle.dumps(estimator))):
        assert losses(RECORDED[name]["outputs"], plain(outputs(copy, *given))) == []
    assert repr(clone(estimator)) == repr(estimator)


@pytest.mark.parametrize("kind", ["KernelPCA", "KernelFeatures", "KernelFDA", "KernelCCA", "KernelSIR"])
def test_a_pickle_fits_again_as_a_fresh_estimator_does(kind):
    points = np.random.default_rng(0).normal(size=(30, 1))
    target, old = np.sign(points[:, 0]), loaded(f"12ada02/{kind}-gaussian")
    fresh = type(old)(kernel=old.kernel).fit(points, target)
    np.testing.assert_allclose(old.fit(points, target).transform(points), fresh.transform(points), atol=1e-9)


def test_a_pickle_gains_the_way_back_from_its_scores():
    points = np.array(RECORDED["12ada02/KernelPCA-linear-dense-centred"]["given"][0])
    old = loaded("12ada02/KernelPCA-linear-dense-centred")
    np.testing.assert_allclose(old.inverse_transform(old.transform(points)), points, atol=1e-10)


@pytest.mark.parametrize("release", ["12ada02", "b7a4fb9"])
def test_a_pickle_opens_in_a_program_that_has_imported_nothing(release):
    program = "import pickle, sys; print(pickle.load(sys.stdin.buffer).n_components_)"
    content = FILES[f"{release}/KernelPCA-gaussian-deep-centred.pickle"]
    assert subprocess.check_output([sys.executable, "-c", program], input=content, cwd=ROOT).strip() == b"3"
