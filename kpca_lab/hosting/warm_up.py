"""What a server loads before its first visitor."""

import gc


def warm_up() -> None:
    """Load the libraries by drawing the paper's example, and put all that out of the collector's sight.

    Each full collection would otherwise walk through it, and stop every visitor for a third of a second.
    There is no session yet, so nothing of a user's is kept for good.
    """
    import plotly.io

    from kpca_lab.figures.sample import sample_figure
    from kpca_lab.simulation.description import Simulation
    from kpca_lab.topics.spectrum import spectrum_figure

    example = Simulation.from_values({})
    study = example.run()
    plotly.io.to_json(spectrum_figure(study.table, len(study.table)), validate=False)
    plotly.io.to_json(sample_figure(study.sample, example.kernel, example.density), validate=False)
    gc.collect()
    gc.freeze()
