import base64
import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from driftline_dashboard import formats
from driftline_dashboard.parts.highlights import Highlight, marked
from driftline_dashboard.parts.html import tag
from driftline_dashboard.parts.sparkline import sparkline

TEXT = some.text("ab<>&\"'中 \n", max_size=20)


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        (None, "share", "Unknown"),
        (0, "share", "0%"),
        (0.0001, "share", "<0.1%"),
        (0.9999, "share", ">99.9%"),
        (0.844, "share", "84.4%"),
        (0.00057, "usd", "$0.00057"),
        (1234.5, "usd", "$1,234.50"),
        (250, "ms", "250 ms"),
        (1400, "ms", "1.4 s"),
        (150, "seconds", "2.5 min"),
        (1200, "count", "1,200"),
        (-0.25, "kappa", "−0.25"),
    ],
)
def test_amounts_follow_their_unit(value, unit, shown):
    assert formats.amount(value, unit) == shown


def test_content_and_attributes_are_escaped():
    assert (
        tag("p.a", "<b>", [tag("i", 0), None], title='"x')
        == '<p class="a" title="&#34;x">&lt;b&gt;<i>0</i></p>'
    )


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(TEXT, some.lists(TEXT, max_size=4))
def test_highlights_never_change_the_text(text, quotes):
    page = str(
        marked(text, [Highlight("evidence", quote, quote) for quote in [*quotes, text[2:7], text[5:9]]])
    )
    bare = re.sub("</?mark[^<>]*>", "", page)
    assert "<" not in bare
    assert html.unescape(bare) == text


def test_overlapping_highlights_take_the_stronger_style_and_a_repeat_is_marked_where_it_was_found():
    page = marked("no no yes", [Highlight("evidence", "no yes", "e"), Highlight("unsupported", "no", "u", 3)])
    assert (
        page
        == 'no <mark class="unsupported" title="e\nu">no</mark><mark class="evidence" title="e"> yes</mark>'
    )


def test_a_sparkline_breaks_where_the_figure_is_unknown():
    known, unknown = {"value": 0.5, "low": 0.4, "high": 0.6}, dict.fromkeys(["value", "low", "high"])
    picture = base64.b64decode(
        re.search('base64,([^"]+)', sparkline([known, known, unknown, known, known]))[1]
    )
    assert picture.count(b"<polyline") == 2
    assert sparkline([known, unknown]) is None
