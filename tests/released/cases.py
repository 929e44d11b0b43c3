"""What is asked of the release and of the present code alike."""

import io
from contextlib import redirect_stdout
from pathlib import Path

SAVED = Path(__file__).resolve().parent / "12ada02"

_SMALL = "--m 40 --held-out 100 --components 4"
SWEEP = "sweep --kernel gaussian laplacian --m 20,30 --held-out 50 --components 3 --replicates 2 --seed 1"
_TABLE_COMMANDS = {
    "analyze": "analyze first.csv --label kind --components 4",
    "kfda": "kfda first.csv --label kind --prior a=0.4",
    "kcca": "kcca first.csv --first x y --second z --level 0.1",
    "ksir": "ksir first.csv --response z --slices 4 --directions 2",
}
_EXAMPLES = {
    "analyze": "analyze --example iris --components 3 --centered --kernel laplacian --keep 0.5",
    "kfda": "kfda --example iris --kernel polynomial --degree 3 --reg 0.01",
    "kcca": "kcca --example iris --width 2 --no-standardize --retuned",
    "ksir": "ksir --example iris --cv --held-out-share 0.4 --seed 2",
}

# By the name of the file that keeps the output.
PRINTED = {
    f"{name}.{form}": f"{line} --format {form}"
    for name, line in {
        "simulate-defaults": "simulate --components 8",
        "simulate-guarantees": f"simulate {_SMALL} --guarantees 3 --b 2 --variance 0.5 --delta 0.1 --seed 3",
        "simulate-centred": f"simulate {_SMALL} --centered --kernel window --aspect 3 --dimension 2",
        "simulate-unbounded": f"simulate {_SMALL} --kernel polynomial --degree 3 --solver dense",
        "simulate-uniform": f"simulate {_SMALL} --kernel brownian --density uniform --tolerance 1e-6",
        **_TABLE_COMMANDS,
    }.items()
    for form in ("json", "csv")
    if (name, form) != ("kcca", "json")  # It is large, and its folder has the same.
} | {
    "sweep.csv": SWEEP,
    "sweep-guarantees.csv": f"sweep {_SMALL} --b 1 2 --guarantees 2 --replicates 1",
    "kernel-data-features.csv": "kernel-data first.csv --landmarks 5 --held-out-share 0.25",
    "kernel-data-reduced.csv": "kernel-data first.csv --kind reduced --landmarks 4 --held-out second.csv",
    "kernel-data-full.csv": "kernel-data second.csv --kind full --kernel matern32 --b 0.5",
}
MAT = "kernel-data first.csv --landmarks 4 --held-out second.csv --output kernel-data.mat"

# By the name of the folder given to --output.
FOLDERS = {
    **{f"{name}-file": line for name, line in _TABLE_COMMANDS.items()},
    **{f"{name}-example": line for name, line in _EXAMPLES.items()},
    **{f"{name}-two-files": f"{line} --held-out second.csv" for name, line in _TABLE_COMMANDS.items()},
}
LATER_FOLDERS = FOLDERS | {
    "simulate": f"simulate {_SMALL} --guarantees 3",
    "spectrum": "spectrum first.csv --components 4",
    "monitor": "monitor first.csv --new second.csv --components 3 --false-alarms 0.1",
}

# Results, whose classes the manual describes without naming a path. Each is an expression over the
# released names and those before it.
RESULTS = {
    "kernel": "GaussianKernel(b=3)",
    "density": "NormalDensity(variance=0.25)",
    "study": "simulate(kernel, density, m=30, n_held_out=50, n_components=4)",
    "premises": "study.premises",
    "spectrum": "study.spectrum",
    "process": "process_spectrum(kernel, density)",
    "eigenvalues": "process.eigenvalue",
    "replicates": "replicate(kernel, density, n_replicates=2, m=20, n_held_out=20, n_components=3)",
    "bias": "measure_bias(kernel, density, m=20, n_components=2, n_replicates=5)",
    "alignment": "align(study)",
    "experiment": "coverage(kernel, density, m=20, n_held_out=20, n_components=2, n_replicates=2)",
    "least": "least_sample_size(kernel, density, k=2, target=0.5, max_m=50)",
    "points": "sine_sample(60)",
    "exported": "kernel_data(kernel, points)",
    "normality": "normality_experiment(kernel, points[:30], points[30:])",
    "permutations": "permutation_test(points[:, 0], points[:, 1])",
    "function": "mean_element(kernel, study.sample)",
    "form": "spectral_form(function, density, n_components=3)",
    "normalized": "NormalizedKernel(kernel, 1)",
    "operator": "CovarianceOperator(kernel, study.sample)",
    "ratio": "log_likelihood_ratio(kernel, points[:30], points[30:])",
    "table": "example_table('iris')",
    "column": "table.columns[0]",
    "analysis": "analyze_table(table, Choices(components=3))",
    "verdict": "analysis.verdict",
    "classification": "classify(table)",
    "finding": "classification.finding",
    "relation": "relate(table)",
    "prediction": "predict(table)",
    "pca": "KernelPCA().fit(points)",
    "features": "KernelFeatures().fit(points)",
    "fda": "KernelFDA().fit(points, points[:, 0] > points[:, 0].mean())",
    "cca": "KernelCCA().fit(points[:, :1], points[:, 1:])",
    "sir": "KernelSIR().fit(points[:, 1:], points[:, 0])",
}


def results(names):
    """The value of each of RESULTS, given the released names."""
    found = {}
    for name, expression in RESULTS.items():
        found[name] = eval(expression, names | found)
    return found


def printed(line):
    """What a command line prints. It must succeed."""
    from kpca_lab.cli import main

    with redirect_stdout(io.StringIO()) as out:
        assert main(line.split()) == 0
    return out.getvalue()


def outputs(estimator, points, response):
    """What a fitted estimator says of new points, and its fitted numbers."""
    calls = dict.fromkeys(
        ("transform", "residuals", "score_samples", "predict", "predict_proba", "decision_function"),
        (points,),
    ) | dict.fromkeys(("score", "correlate"), (points, response))
    fitted = ("eigenvalues_", "eigenvalue_errors_", "correlations_", "n_components_", "error_", "reg_")
    more = ("solver_", "landmarks_", "classes_", "priors_", "n_slices_")
    return {
        name: getattr(estimator, name)(*given) for name, given in calls.items() if hasattr(estimator, name)
    } | {name: getattr(estimator, name) for name in (*fitted, *more) if hasattr(estimator, name)}
