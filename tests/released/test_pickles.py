"""Estimators that were fitted and pickled by the release load, answer as they did, and fit again."""

import json
import pickle
import tarfile

import numpy as np
import pytest
from sklearn.base import clone

from released.cases import SAVED, outputs
from released.comparing import losses, plain

with tarfile.open(SAVED / "estimators.tar.xz") as archive:
    FILES = {member.name: archive.extractfile(member).read() for member in archive}
RECORDED = json.loads(FILES["outputs.json"])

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
    target, old = np.sign(points[:, 0]), loaded(f"{kind}-gaussian")
    fresh = type(old)(kernel=old.kernel).fit(points, target)
    np.testing.assert_allclose(old.fit(points, target).transform(points), fresh.transform(points), atol=1e-9)


def test_a_pickle_gains_the_way_back_from_its_scores():
    points = np.array(RECORDED["KernelPCA-linear-dense-centred"]["given"][0])
    old = loaded("KernelPCA-linear-dense-centred")
    np.testing.assert_allclose(old.inverse_transform(old.transform(points)), points, atol=1e-10)
