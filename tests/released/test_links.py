"""A released link sets every control that it set.

A page leaves alone a parameter that it does not know. So the links spell their values oddly, as in `m=40.0`,
and only a page that has read one writes it back as `m=40`.
"""

from urllib.parse import parse_qsl

import pytest

from released.comparing import saved
from support.pages import visit

LINKS = saved("links.json")


@pytest.mark.parametrize("link", LINKS, ids=[f"{link.split('?')[0]}-{i}" for i, link in enumerate(LINKS)])
def test_a_link_is_read_and_written_back(link):
    page, query = link.split("?")
    app = visit(page, **dict(parse_qsl(query)))
    assert not app.exception
    assert [box.value for box in (*app.warning, *app.error)] == []
    assert {name: app.query_params.get(name) for name in LINKS[link]} == LINKS[link]
