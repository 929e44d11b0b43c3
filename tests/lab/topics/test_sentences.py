import numpy as np
import pandas as pd
import pytest

from kpca_lab.text import number
from kpca_lab.topics import common as findings
from kpca_lab.topics import residuals, spectrum

NAN = float("nan")


def table(**columns):
    frame = pd.DataFrame(columns, dtype=float)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="k"))


def spectra(ratios, train=0.02, tail=0.08):
    process = 0.5 ** np.arange(1, len(ratios) + 1)
    return table(
        process_eigenvalue=process, gram_eigenvalue=process * ratios, train_residual=train, process_tail=tail
    )


def spaced(text):
    return text.replace("\N{NO-BREAK SPACE}", " ")


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0, "0"),
        (0.0191, "0.019"),
        (0.0999, "0.10"),
        (43.2, "43"),
        (12345.6, "12,346"),
        (5.9e-45, "5.9 × 10⁻⁴⁵"),
    ],
)
def test_numbers_read_as_in_print(value, text):
    assert spaced(number(value)) == text


@pytest.mark.parametrize(
    ("ratios", "k"),
    [
        ([1.1, 0.9, 0.4, 0.6, 0.3, 0.1], 5),  # Not the first dip.
        ([1, 0.5, 0.49], 3),
        ([1, 0.4, 0.7], None),
        ([0.4, 0.3], 1),
        ([1, 0.2, NAN], 2),
        ([1, 0.9, NAN], None),
        ([1, 0, 0], 2),
    ],
)
def test_the_parting_is_where_the_ratio_stays_below_a_half(ratios, k):
    assert spectrum.parting_k(spectra(ratios)) == k


@pytest.mark.parametrize(
    ("frame", "phrases"),
    [
        (spectra([1, 0.4, 0.1]), ["From k = 2 on", "0.020 against the process's 0.080, 75% short"]),
        (spectra([1, 0.4], train=8e-5), ["short by a factor of 1,000"]),
        (spectra([1, 0.9], train=0.1), ["There is no k", "computed, k = 2", "does not fall short"]),
        (spectra([1, 3], train=0), ["There is no k", "nothing left"]),
        (spectra([1, 0.4, NAN], train=NAN), ["resolved, to k = 2", "is not resolved"]),
        (spectra([NAN]), ["cannot be compared"]),
    ],
)
def test_the_spectrum_sentence(frame, phrases):
    sentence = spaced(spectrum.spectrum_sentence(frame))
    assert [phrase for phrase in phrases if phrase not in sentence] == []


def test_the_rounding_sentence_names_noise_on_the_wrong_side_of_the_process():
    frame = table(process_eigenvalue=[0.5, 1e-10, 1e-18], gram_eigenvalue=[0.5, 1e-20, 1e-45])
    plain = np.array([0.5, 2e-17, 1e-17])
    sentence = spaced(spectrum.rounding_sentence(frame, plain, 1e-16))
    assert "From k = 2 on" in sentence
    assert "At k = 3 it gives 1.0 × 10⁻¹⁷, above the process's 1.0 × 10⁻¹⁸" in sentence
    assert "every Gram eigenvalue is above" in spectrum.rounding_sentence(frame, plain, 1e-50)


@pytest.mark.parametrize(
    ("bound", "expected", "phrases"),
    [
        ([0.9, 0.8, 0.8], [0.4, 0.02, 0.01], ["held at every k.", "k = 2, it allows 0.80: that is 40 times"]),
        ([1.2, 0.8], [0.4, 0.02], ["held at every k.", "Before k = 2 it tells nothing"]),
        ([1.9, 1.7], [0.4, 0.02], ["but tells nothing here", "never drops below R² = 1"]),
        ([0.9, 0.3], [0.5, 0.4], ["failed on this sample", "k = 2 it allows 0.30"]),
        ([0.9, 0.8], [0.4, NAN], ["held wherever the expected residual is known"]),
        ([0.9], [NAN], ["cannot be judged"]),
    ],
)
def test_the_bound_is_judged_against_the_expected_residual(bound, expected, phrases):
    frame = table(theorem6=bound, expected_residual=expected, held_out_residual=5)
    sentence = spaced(residuals.bound_sentence(frame, 1))
    assert [phrase for phrase in phrases if phrase not in sentence] == []


def test_a_held_out_residual_under_the_process_tail_is_explained_by_a_case_in_view():
    frame = table(held_out_residual=[0.5, 0.09, 0.002, 1e-9], process_tail=[0.4, 0.1, 0.01, 0.001])
    assert "k = 3, 0.0020 against 0.010" in spaced(residuals.held_out_sentence(frame, 2000, last_k=3))
    assert residuals.held_out_sentence(frame, 2000, last_k=1).startswith("**Deeper in the tail")
    assert residuals.held_out_sentence(frame.head(1), 2000, last_k=1) == ""


def test_what_a_plot_leaves_out_is_said():
    frame = table(train_residual=[0.1, 0, 0])
    assert "zero from k = 2" in spaced(findings.zeros_sentence(frame, "train_residual", "residual"))
    assert findings.zeros_sentence(frame.head(1), "train_residual", "residual") == ""
    assert "first 20 of 60" in findings.view_sentence(20, 60)
    assert findings.view_sentence(60, 60) == ""


def test_a_slight_shortfall_is_put_down_to_chance_and_not_shown_as_two_equal_numbers():
    frame = table(held_out_residual=[0.451], process_tail=[0.452])
    assert "just under 0.45)" in residuals.held_out_sentence(frame, 2000, last_k=1)
    assert "plain chance" in residuals.held_out_sentence(frame, 2000, last_k=1)
    assert "far-out" in residuals.held_out_sentence(frame.assign(held_out_residual=0.1), 2000, last_k=1)
    bounded = residuals.held_out_sentence(frame.assign(held_out_residual=0.1), 100, 1, has_tails=False)
    assert "far-out" not in bounded
    assert "so few draws" in bounded
