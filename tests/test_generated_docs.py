from tools.generate_docs import pages


def test_the_reference_pages_match_the_code():
    stale = [page.name for page, text in pages() if page.read_text(encoding="utf-8") != text]
    assert not stale, "run `make docs`"
