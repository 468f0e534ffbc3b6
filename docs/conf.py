"""Sphinx's settings."""

import sktmd

project = "sktmd"
release = sktmd.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.autosummary", "sphinx.ext.napoleon"]
templates_path = ["_templates"]
exclude_patterns = ["_build", "_templates"]
html_theme = "furo"
myst_heading_anchors = 3

autodoc_typehints = "none"  # the docstrings give the types, with their shapes
autodoc_default_options = {
    # scikit-learn adds these to every estimator, with links into its own manual.
    "exclude-members": ", ".join(
        f"set_{method}_request"
        for method in ("fit", "partial_fit", "predict", "predict_proba", "score", "transform")
    ),
}
napoleon_use_ivar = True
napoleon_use_rtype = False
