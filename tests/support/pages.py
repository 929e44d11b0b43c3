"""A page without a browser."""

import re
from html import unescape

from streamlit.testing.v1 import AppTest

from support.machine import ROOT


def visit(page, **query):
    """The page of that file in pages/, after one run from a link."""
    app = AppTest.from_file(ROOT / "pages" / f"{page}.py", default_timeout=60)
    app.query_params.update(query)
    return app.run()


def text(app, role=""):
    """What the page says in HTML, or only in its boxes of one role."""
    assert not app.exception
    bodies = [element.proto.body for element in app.get("html")]
    return " ".join(
        unescape(re.sub("<[^>]*>", "", body)) for body in bodies if f'role="{role}"' in body or not role
    )
