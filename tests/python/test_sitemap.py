import gzip

import pytest

from python_udfs import sitemap
from python_udfs.errors import DietError

NAMES = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image"'


def urlset(*urls):
    image = "<image:image><image:loc>https://example.org/a.png</image:loc></image:image>"
    entries = "".join(f"<url><loc>\n {url} </loc>{image}</url>" for url in urls)
    return f'<?xml version="1.0" encoding="UTF-8"?><urlset {NAMES}>{entries}</urlset>'.encode()


def index(*urls):
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return f"<sitemapindex>{entries}</sitemapindex>".encode()


def read(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    rows = sitemap.read_sitemap(str(folder / "sitemap.xml")).to_pylist()
    return {(row["host"], row["path"]) for row in rows}


@pytest.mark.parametrize(
    "save",
    [bytes, gzip.compress, lambda content: b"\xef\xbb\xbf\r\n" + content],
    ids=["plain", "gzip", "mark and blank line"],
)
def test_a_sitemap_gives_hosts_and_decoded_paths(tmp_path, save):
    content = urlset("https://Example.org:8443", "https://example.org/caf%C3%A9?a=1&amp;b=2#top")
    found = read(tmp_path, {"sitemap.xml": save(content)})
    assert found == {("example.org", "/"), ("example.org", "/café")}


def test_an_index_finds_its_sitemaps_in_its_folder(tmp_path):
    names = ["site/de/sitemap.xml", "pages.xml.gz", "list.txt", "sitemap.xml"]
    files = {
        "sitemap.xml": index(*(f"https://example.org/{name}" for name in names)),
        "de/sitemap.xml": urlset("https://example.org/de/"),
        "pages.xml.gz": gzip.compress(urlset("https://example.org/a")),
        "list.txt": b"https://example.org/b\r\n\r\n",
    }
    assert {path for _, path in read(tmp_path, files)} == {"/de/", "/a", "/b"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "cannot be read"),
        (urlset("https://example.org/")[:-4], "cannot be read"),
        (gzip.compress(urlset("https://example.org/"))[:-12], "cannot be read"),
        (urlset("https://[example.org/"), "has a URL that cannot be read"),
        (b"<html></html>", "is not a sitemap"),
        (index("https://example.org/../outside.xml"), "not a file in its folder"),
        (gzip.compress(b" " * (sitemap.MOST_BYTES + 1), 1), "over 50 MB"),
    ],
    ids=["empty", "cut", "cut gzip", "bad URL", "page", "outside", "large"],
)
def test_a_bad_sitemap_is_named(tmp_path, content, message):
    (tmp_path / "outside.xml").write_bytes(urlset("https://example.org/"))
    with pytest.raises(DietError, match=message) as error:
        read(tmp_path / "site", {"sitemap.xml": content})
    assert "sitemap.xml" in str(error.value)
