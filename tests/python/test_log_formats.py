"""Format strings as servers' configurations have them, on the engine's own regular expressions."""

import duckdb
import pytest
from support import FIREFOX, line

from datadiet.inputs.log_formats import compile_format

APACHE = r'"%h %l %u %t \"%r\" %>s %b \"%{Referer}i\" \"%{User-Agent}i\""'
NGINX = '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent'
LINE = line("11.0.0.1").strip()


def fields(text, logged):
    compiled = compile_format(text)
    query = f"select regexp_extract(?, ?, {compiled.fields})"
    with duckdb.connect() as db:
        return db.execute(query, [logged, compiled.pattern]).fetchone()[0]


@pytest.mark.parametrize(
    "pasted",
    [
        APACHE,
        f"LogFormat {APACHE} combined-proxy",
        f"""log_format main '{NGINX} '\n  "\\"$http_referer\\" " '"$http_user_agent" ';""",
        f"""'{NGINX} "$http_referer" "$http_user_agent"'""",
    ],
)
def test_a_format_may_keep_its_directive_and_quotes(pasted):
    found = fields(pasted, LINE)
    assert (found["client"], found["user_agent"]) == ("11.0.0.1", FIREFOX)


@pytest.mark.parametrize(
    ("text", "logged", "field", "value"),
    [
        ('"$remote_addr" "$status"', '"11.0.0.1" "200"', "client", "11.0.0.1"),
        ("$remote_addr:$remote_port $status", "2a02:1::5:5123 200", "client", "2a02:1::5"),
        ("%a:%{remote}p|%>s", "2a02:1::5:5123|200", "client", "2a02:1::5"),
        ("$host:$server_port$request_uri", "a.org:443/a?b", "target", "/a?b"),
        ('"%m %U%q %H" %s', '"GET /a b?c HTTP/1.1" 200', "path", "/a b"),
        ("$uri$is_args$args $status", "/a?feed=rss 200", "query", "feed=rss"),
        ("$server_name $host", "_ a.org", "host", "a.org"),
        ("$realip_remote_addr $remote_addr", "10.0.0.1 11.0.0.1", "client", "11.0.0.1"),
        ("%s %>s", "200 404", "status", "404"),
        ("$container| $remote_addr $status", "web-1  | 11.0.0.1 200", "client", "11.0.0.1"),
        ("combined", f'{LINE} "10.0.1.1:8080" "11.0.0.2"', "forwarded_for", "11.0.0.2"),
        ("combined", f'{LINE} "junk, 2a02:1::5"', "forwarded_for", "junk, 2a02:1::5"),
        ("combined", f'{LINE} "-" "127.0.0.1:9000" "10:00:01"', "forwarded_for", ""),
    ],
)
def test_the_right_text_is_taken(text, logged, field, value):
    assert fields(text, logged)[field] == value
