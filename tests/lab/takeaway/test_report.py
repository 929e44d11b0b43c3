from html.parser import HTMLParser

from kpca_lab.analysis.words import answer_words
from kpca_lab.takeaway import report_html
from support.analyses import AWKWARD, awkward_analysis


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, text):
        self.texts.append(text)


def test_the_report_stands_alone_and_keeps_the_users_text():
    analysis = awkward_analysis()
    page = Page(report_html(analysis))
    assert page.tags.count("svg") == 11
    assert not {"script", "link", "img", "image", "b", "i"} & set(page.tags)
    assert all(value.startswith("#") for name, value in page.attributes if name.endswith(("href", "src")))
    ids = [value for name, value in page.attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert {*AWKWARD, "<i>x</i>", *answer_words(analysis)} <= set(page.texts)
    assert f"SHA-256 of <b>a</b>.csv: {analysis.data.sha256}" in page.texts
    assert f"{analysis.table['held_out_residual'].iloc[-1]:.5g}" in page.texts
