"""Plotly's private parts: a figure that is neither built nor validated on its way to the browser."""

import logging
from typing import Any

import plotly.graph_objects as go


class LazyFigure(go.Figure):  # type: ignore[misc]
    """A figure that builds Plotly's objects only once something asks for them. Drawing it does not."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self._spec = spec

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_spec" not in vars(self):
            raise AttributeError(name)
        spec = self._spec
        del self.__dict__["_spec"]
        try:
            super().__init__(spec, _validate=False)
        except TypeError:
            logging.getLogger(__name__).warning("A speed-up is skipped: Plotly's figures take no _validate")
            super().__init__(spec)
        return getattr(self, name)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Any]]]:
        return go.Figure, (self.to_dict(),)

    def to_dict(self) -> dict[str, Any]:
        """Until then this is the figure's own dictionary, to be read only."""
        spec: dict[str, Any] = vars(self).get("_spec") or super().to_dict()
        return spec
