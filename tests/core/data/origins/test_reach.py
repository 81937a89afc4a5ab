import pytest

from core.data.origins.reach import Reach
from core.errors import Refusal

HOSTS = Reach((), ("data.example.com", "*.cdn.example.com", "example.com:8443", "s3://reports"), ())


@pytest.mark.parametrize("path", ["open/../shut", "open/link", "opener", "open/home/state.db", "open", "open/\0"])
def test_a_path_that_leads_elsewhere_is_refused(tmp_path, path):
    (tmp_path / "open").mkdir()
    (tmp_path / "open" / "link").symlink_to(tmp_path / "shut")
    reach = Reach((tmp_path / "open",), (), (tmp_path / "open" / "home",))
    assert reach.path(tmp_path / "open/a/../b.csv") == tmp_path / "open/b.csv"
    with pytest.raises(Refusal):
        reach.path(tmp_path / path)


@pytest.mark.parametrize(
    "url", ["https://DATA.example.com:443/a", "http://eu.cdn.example.com", "https://example.com:8443", "s3://reports/a"]
)
def test_an_open_host_passes(url):
    assert HOSTS.url(url) == url


@pytest.mark.parametrize(
    "url",
    [
        "https://data.example.com.example.org/",
        "https://data.example.com:22/",
        "https://data.example.com@example.org/",
        "https://data.example.com/${SLACK_BOT_TOKEN}",
        "postgresql://eu.cdn.example.com/shop",
        "gs://reports/a",
        "https://[/",
    ],
)
def test_any_other_is_refused(url):
    with pytest.raises(Refusal):
        HOSTS.url(url)
