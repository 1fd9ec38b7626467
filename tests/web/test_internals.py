import sys

import pytest

from signal_or_noise.web import internals
from tests.support import Visit, harmful_test


@pytest.fixture(autouse=True)
def _nothing_missing_yet(monkeypatch):
    monkeypatch.setattr(internals, "missing", set())
    yield
    internals._unchecked_figure.cache_clear()


def test_the_installed_versions_have_all_that_we_lean_on():
    Visit("ab", view="file").upload(harmful_test())
    internals.stop_copying_uploads()
    assert "<head>" in internals.index_page()
    assert not isinstance(internals.plotly_figure({"data": []}), dict)
    assert internals.missing == set()


def test_pages_work_without_them(monkeypatch):
    expected = Visit("ab", view="file").upload(harmful_test()).verdict
    monkeypatch.setattr(internals, "_context", object)
    monkeypatch.setattr(internals, "_runtime", object)
    with monkeypatch.context() as moved:
        moved.setitem(sys.modules, "plotly.tools", None)
        internals._unchecked_figure.cache_clear()
        assert isinstance(internals.plotly_figure({"data": []}), dict)
    visit = Visit("ab", view="file").upload(harmful_test())
    assert visit.verdict == expected
    assert visit.app.get("plotly_chart")
    assert internals.is_connected("session") is None
    assert internals.missing == {"this_session", "release_upload", "_unchecked_figure", "is_connected"}
