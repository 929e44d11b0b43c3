"""The functions that a kernel spans."""

from contextlib import suppress

import streamlit as st

from kpca_lab.analysis.bumps import BumpFit, fit_bumps, two_columns
from kpca_lab.analysis.controls import ALONG
from kpca_lab.topics import space as controls
from kpca_lab.topics import space as figures
from kpca_lab.topics import space as sentences
from kpca_lab.widgets import outputs
from kpca_lab.widgets.downloads import table_buttons
from kpca_lab.widgets.inputs import follow_handles, menu, slider
from kpca_lab.widgets.outputs import callout, headline, small_print
from kpca_lab.widgets.presentation import draw_nearby, is_shown
from kpca_lab.widgets.private import withholding_messages
from kpca_lab.widgets.state import control_state
from kpca_lab.widgets.table_frame import TableFrame, answering, kept, open_table

METHOD = r"""
The kernel's space holds every weighted sum of bumps, and the limits of such sums. One rule fixes its
geometry: the inner product of two bumps is the kernel between their centres. So

$$
g = \sum_i \alpha_i\,\kappa(x_i, \cdot), \qquad
\langle g, \kappa(z, \cdot)\rangle = \sum_i \alpha_i\,\kappa(x_i, z) = g(z), \qquad
\|g\|^2 = \alpha' K \alpha .
$$

The middle equation is the **reproducing property**. With Cauchy and Schwarz it gives
$|g(z) - g(u)| \le \|g\|\sqrt{2 - 2\kappa(z, u)}$ for these kernels: a small norm cannot change quickly.

Under a density, the kernel has eigenvalues $\lambda_k$ and eigenfunctions $\varphi_k$ of mean square 1. With
$g_k$ the mean of $g\varphi_k$,

$$
\|g\|^2 = \sum_k \frac{g_k^2}{\lambda_k}, \qquad\text{so}\qquad |g_k| \le \|g\|\sqrt{\lambda_k}.
$$

A table's density is unknown, so this page weighs its $m$ rows equally, and the Gram eigenvalues $\mu_k$ stand
where the $\lambda_k$ do. While the bumps sit on rows, all the terms together give
$\alpha' K \alpha$ exactly. A bump that you put between rows has a part that no row sees, which is left out.
Another measure has other terms, and the same total.

The **weights** minimise $\frac1m \sum_r (y_r - g(x_r))^2 + \rho\,\|g\|^2$, where $y$ is the response at
mean 0 and deviation 1, and $\rho$ is the penalty. With a bump on every row, that gives
$g_k = y_k\,\mu_k/(\mu_k + \rho)$: eigenfunctions whose eigenvalue is above $\rho$ are kept, and the others
fade. Fewer bumps only approximate that. In the penalty, $K$ gets $10^{-9}$ on its diagonal, so that bumps
which nearly coincide keep finite weights.
"""


def chosen_columns(frame: TableFrame) -> tuple[str | None, str | None]:
    """Draw the two menus, and read them."""
    menus = ALONG, controls.RESPONSE
    along, response = map(frame.chosen, menus)
    with suppress(ValueError):
        along, response = two_columns(frame.data.table, along, response)
    for control, shown in zip(menus, (along, response), strict=True):
        frame.column_menu(control, shown)
    return along, response


def place_bumps(fit: BumpFit) -> None:
    """Follow the handles, and offer the same to a keyboard."""
    state, control = control_state(), controls.PLACES

    def put(places: tuple[float, ...] | None) -> None:
        state.edit(control, places)
        state.edit(controls.BUMPS, len(places or fit.centers))
        state.revision += 1

    def take_typed() -> None:
        try:
            put(control.parse(text) if (text := st.session_state[control.name].strip()) else None)
        except ValueError:
            st.toast(f"The places must be {control.expects}.")

    follow_handles(lambda index, x, _, tapped: put(controls.moved_places(fit, index, x, tapped)))
    if is_shown(control.name):
        st.session_state[control.name] = control.format(state.values[control.name] or ())
        st.text_input(
            control.label,
            key=control.name,
            help=control.help,
            on_change=take_typed,
            placeholder="at even ranks",
        )


with withholding_messages():
    st.title("What is this space?", anchor=False)
    frame = open_table(
        "sine", ALONG, controls.RESPONSE, *controls.FIT, controls.PROBE, controls.EIGENFUNCTION
    )
    table, values, chosen = frame.explorable, control_state().values, chosen_columns(frame)
    if (places := values[controls.PLACES.name]) and len(places) != values[controls.BUMPS.name]:
        if frame.linked:
            values[controls.BUMPS.name] = len(places)
        else:  # The slider has moved.
            values[controls.PLACES.name] = None
    with frame.sidebar:
        for control in (controls.PROBE, controls.BUMPS, controls.BUMP_WIDTH, controls.PENALTY):
            slider(control)
        menu(controls.SHAPE)
    with answering(frame), st.container(gap=None):
        columns = two_columns(table, *chosen)
        settings = {control.name: values[control.name] for control in controls.FIT}
        key = "space", table.within is None, columns, *settings.items()
        fit = kept(frame, key, lambda _: fit_bumps(table, *columns, **settings))

    with frame.sidebar:
        place_bumps(fit)
    z = fit.place(values[controls.PROBE.name])
    left, right = st.columns([2, 1], gap="xsmall")
    with left:
        outputs.plot(figures.bumps_figure(fit, z), "bumps", "Weighted kernel bumps, their sum, and the rows")
        draw_nearby()
    with right:
        alt = "Each bump's inner product with the probe, adding up to the function's value there"
        outputs.plot(figures.reproducing_figure(fit, z), "reproducing", alt)
    with st.container(key="verdict", gap="xsmall"):
        headline("plain", "A space of functions, each a sum of bumps", sentences.bumps_sentence(fit, z))
    unused = " The held-out file is not used here." if frame.data.held_out else ""
    how = "Drag a triangle to move its bump. Tap one to remove it, or tap beside them to add one."
    small_print(f"{how} {sentences.fit_notes(fit, figures.reach(fit))}{unused} {frame.sealed_words}")

    st.header("Why, within one space, a small norm means a smooth function", anchor=False)
    st.markdown(
        "The same g is also a sum of the kernel's **eigenfunctions** φₖ. They are all of one size on the "
        "rows, but each wiggles more than the last, and has a smaller eigenvalue μₖ. The norm charges "
        "gₖ²/μₖ for an amount gₖ of one. So slow waves are cheap, and fast ones soon cost more than any "
        "fit would pay. Raise k to see it, or change the bump's shape to change the prices.\n\n"
        "**Each width and shape is another space, with prices of its own, so norms compare only "
        "within one.** "
        "Narrow bumps make fast wiggles cheap: a jagged fit can have a smaller norm there than a "
        "smooth fit has among wide bumps."
    )
    with st.container(width=420):
        slider(controls.EIGENFUNCTION)
    k = min(asked := values[controls.EIGENFUNCTION.name], len(fit.table))
    left, right = st.columns(2, gap="xsmall")
    with left:
        alt = "An eigenfunction, and the multiple of it that has the same norm as the fitted function"
        outputs.plot(figures.eigenfunction_figure(fit, k), "eigenfunction", alt)
    with right:
        alt = "The eigenvalues, and the squared coefficients of the response and of the fitted function"
        outputs.plot(figures.coefficients_figure(fit, k), "coefficients", alt)
    small_print(
        "Noise in the response puts about as much into every eigenfunction, so its coefficients level "
        "off. Those of g follow them only while the eigenvalue is well above the penalty, and there are "
        "bumps enough. A squared coefficient under 10⁻¹⁶ of the largest is not drawn."
    )
    last = f" Eigenvalues past k = {k} are zero or too small to resolve, so that is the one drawn."
    callout("plain", "The price of a wiggle.", sentences.price_sentence(fit, k) + (last if asked > k else ""))

    st.header("One norm, counted two ways", anchor=False)
    outputs.plot(figures.norm_figure(fit), "norm", "The terms of the squared norm, and their running sum")
    callout("plain", "The bill.", sentences.norm_sentence(fit))
    outputs.method(METHOD)
    outputs.numbers(fit.table, lambda: fit.bumps(z).rename(lambda i: i + 1).rename_axis("i"))
    table_buttons(
        ("Table", "space", fit.table.reset_index),
        ("Bumps", "bumps", lambda: fit.bumps(z)),
        ("Curves", "curves", fit.curve),
    )
