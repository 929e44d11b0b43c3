"""“Copy link” and the glossary. Both work in the browser alone, so neither reruns or disturbs the page.

Being on every page, the component also carries page.js and gestures.js.
"""

from streamlit.components.v2 import component

from kpca_lab.figures.parts import GESTURES
from kpca_lab.widgets.presentation import asset, is_narrow

GLOSSARY = {
    "Kernel κ(x, y)": "How alike two points are. It is their inner product in a <i>feature space</i>.",
    "Kernel PCA": "PCA in that feature space. Its axes, or <i>components</i>, are numbered k = 1, 2, …",
    "b, bandwidth h": "The kernel's width is h = 1/√(2b). A larger b is a narrower kernel.",
    "Density, σ²": "What the points are drawn from, and its variance.",
    "Sample, m, seed": "The m points that kernel PCA is fitted to. The seed fixes which are drawn.",
    "Gram eigenvalue μ<sub>k</sub>": "The k-th largest eigenvalue of the matrix "
    "κ(x<sub>i</sub>, x<sub>j</sub>)/m: what the sample sees.",
    "Process eigenvalue λ<sub>k</sub>": "What μ<sub>k</sub> would be with unlimited data. "
    "Its <i>eigenfunction</i> is the true k-th axis.",
    "Residual": "A point's squared distance, in feature space, from the first k axes. "
    "The rest of its squared length is <i>captured</i>.",
    "Training residual": "The mean residual over the sample itself. It flatters the fit.",
    "Held-out residual": "The mean residual over points that the fit never saw.",
    "Expected residual": "The mean residual under the density: what new data will lose.",
    "Process tail": "The sum of the process eigenvalues past k: the least expected residual of any k axes.",
    "Shortfall": "The process tail less the training residual.",
    "Bound, δ": "A limit, computed from the data, that fails on at most a share δ of samples.",
    "R²": "In the bounds, the greatest value of κ(x, x): 1 for the Gaussian kernel. "
    "In a regression, the share of the response's variance that is predicted.",
    "Theorem 6": "Shawe-Taylor and Williams's upper bound on the expected residual. "
    "Bounds marked <i>ours</i> are not in their paper, and are not peer reviewed.",
    "Centred": "The axes pass through the mean in feature space. In the paper they pass through the origin.",
    "Rounding floor": "The size below which a standard routine's eigenvalues are floating-point noise.",
    "Feature space, bump": "The space of all weighted sums of the bumps κ(x, ·). A function's inner "
    "product with the bump at z is its value at z: the <i>reproducing property</i>. "
    "A small <i>norm</i> makes it smooth.",
    "KFDA, KCCA, KSIR": "Fisher's discriminant analysis, canonical correlation analysis and sliced inverse "
    "regression, done in feature space. A row's place along one of their directions is a <i>variate</i>.",
    "Ridge": "A little spread added to every direction of feature space. Without it, a method "
    "fits any noise.",
    "Prior": "How common a class is taken to be, before a row's features are seen.",
    "p-value, level α": "How often chance alone would do at least as well. It counts as evidence if it "
    "is at most α.",
    "Indicative only": "A result whose premises do not hold, such as after several tries on the same "
    "held-out rows.",
    "Kernel data, landmarks": "Columns on which ordinary software fits a kernel method. "
    "Each is built on one row, its landmark.",
    "Q–Q plot": "Sorted values against those of a normal law. Normal data falls on a line.",
    "Elliptical symmetry": "A cloud that some stretching would make the same in every direction.",
    "Pin": "Curves frozen as ghosts, to compare with those of other settings.",
}


_TERMS = "".join(f"<dt>{term}</dt><dd>{meaning}</dd>" for term, meaning in GLOSSARY.items())

_toolbar = component(
    "kpca_lab_toolbar",
    html=f"""<div class="bar">
      <button type="button" id="copy">Copy link</button>
      <button type="button" id="define" aria-haspopup="dialog">Glossary</button>
    </div>
    <div id="receipt" popover>
      <p role="status"><b id="outcome"></b> <span id="caveat"></span></p>
      <input readonly aria-label="The link to this view">
    </div>
    <dialog aria-labelledby="heading">
      <form method="dialog"><h2 id="heading">Glossary</h2><button>Close</button></form>
      <dl tabindex="0" autofocus>{_TERMS}</dl>
    </dialog>""",
    css=asset("toolbar.css"),
    js=GESTURES + asset("page.js") + asset("toolbar.js"),
)


def toolbar(caveat: str = "") -> None:
    """Draw the two buttons in the header. `caveat` says what this page's link leaves out."""
    data = {"caveat": caveat, "narrow": is_narrow()}
    _toolbar(key="toolbar", data=data, on_reconnected_change=lambda: None, on_narrow_change=lambda: None)
