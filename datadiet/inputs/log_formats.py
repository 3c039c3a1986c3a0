"""Turn an nginx `log_format` or Apache `LogFormat` string into one regular expression."""

import re
from dataclasses import dataclass

from python_udfs.errors import DietError

COMMON = '$remote_addr $ident $remote_user [$time_local] "$request" $status $body_bytes_sent'
COMBINED = f'{COMMON} "$http_referer" "$http_user_agent"'
NAMED = {"common": COMMON, "combined": COMBINED, "vhost_combined": f"$host {COMBINED}"}
JSON_FORMATS = ("caddy", "wikimedia_json")

# Each field that the models read, with the nginx variables and Apache directives that log it.
# Of several in one format, the one listed first is read.
SPELLINGS = {
    "client": "$remote_addr $realip_remote_addr %a %h %{c}a %{c}h",
    "forwarded_for": "$http_x_forwarded_for %{x-forwarded-for}i",
    "forwarded_chain": "$proxy_add_x_forwarded_for",
    "real_ip": "$http_x_real_ip $http_cf_connecting_ip $http_true_client_ip"
    " %{x-real-ip}i %{cf-connecting-ip}i %{true-client-ip}i",
    "time_local": "$time_local %t %{%d/%b/%y:%h:%m:%s_%z}t %{%d/%b/%y:%t_%z}t",
    "time_iso": "$time_iso8601 %{%y-%m-%dt%h:%m:%s%z}t %{%ft%t%z}t %{%y-%m-%d_%h:%m:%s_%z}t",
    "time_seconds": "$msec %{sec}t %{%s}t",
    "time_milliseconds": "%{msec}t",
    "request": "$request %r",
    "method": "$request_method %m",
    "target": "$request_uri",
    "path": "$uri $document_uri %U",
    "query": "$args $query_string %q",
    "status": "$status %>s %s",
    "host": "$host $http_host $server_name %v %V %{host}i",
    "user_agent": "$http_user_agent %{user-agent}i",
    "referer": "$http_referer %{referer}i",
    "bytes_sent": "$body_bytes_sent $bytes_sent %b %B %O",
    "purpose": "$http_sec_purpose $http_purpose $http_x_moz %{sec-purpose}i %{purpose}i %{x-moz}i",
    "range_header": "$http_range %{range}i",
    "cdn_country_code": "$http_cf_ipcountry $http_cloudfront_viewer_country"
    " %{cf-ipcountry}i %{cloudfront-viewer-country}i",
    "accept_language": "$http_accept_language %{accept-language}i",
    "content_type": "$sent_http_content_type $upstream_http_content_type %{content-type}o",
    "x_analytics": "$x_analytics $http_x_analytics $sent_http_x_analytics"
    " %{x-analytics}i %{x-analytics}o",
}
FIELDS = {spelling: name for name, all_ in SPELLINGS.items() for spelling in all_.split()}
NEEDED = {
    "the client's address": ("client", "forwarded_for", "forwarded_chain", "real_ip"),
    "the time with its UTC offset": ("time_local", "time_iso", "time_seconds", "time_milliseconds"),
    "the request line or path": ("request", "target", "path"),
    "the status": ("status",),
}

VARIABLE = re.compile(r"(\$\{\w+\}|\$\w+|%[<>!\d,]*(?:\{[^}]*\})?[<>]?[a-zA-Z])")
QUOTED = r'[^"\\]*(?:\\.[^"\\]*)*'
ADDRESS_LIST = r"[^ ,]*(?:, ?[^ ,]+)*"
# A name may have spaces, but no " - ": text in front of the client must not pass as the client.
USER = "[^ ]*?(?: (?:[^ -][^ ]*?|-[^ ]+?)?)*?"
PORT = re.compile(r"\$\w+_port|%(\{.*\})?p")
# A list that ends in an address without a port, which `$upstream_addr` would have.
FORWARDED_FOR = (
    r'(?:[^"]*, ?)?(?:\d+\.\d+\.\d+\.\d+|unknown'
    r"|\[?(?:[\da-fA-F:]*::[\da-fA-F:.]*|(?:[\da-fA-F]+:){7}[\da-fA-F]+)\]?)"
)
STRING = rf"""'[^']*'|"{QUOTED}\""""
SHAPES = {
    "time_local": r"\d+/\w+/[\d:]+ [+-]\d+",
    "time_iso": r"[\d-]+[T ][\d:.]+ ?[Z\d:+-]*",
    "status": r"\d{3}|-",
    "forwarded_for": ADDRESS_LIST,
    "forwarded_chain": ADDRESS_LIST,
}


@dataclass(frozen=True)
class LogFormat:
    """`pattern` has one group for each of `fields`, and ignores what follows the last field."""

    pattern: str
    fields: list[str]


def unwrap(text: str) -> str:
    """Accept a format pasted with its directive, quotes and name, as the server's file has it."""
    text = text.strip()
    if apache := re.fullmatch(
        rf'(?:LogFormat\s+"(.*)|"({QUOTED}))"(?:\s+[\w.-]+)?;?', text, re.DOTALL
    ):
        text = apache[1] or apache[2] or ""
    elif nginx := re.fullmatch(
        rf"(?:log_format\s+\S+\s+(?:escape=\w+\s+)?|(?='))((?:(?:{STRING})\s*)+);?", text
    ):
        text = "".join(string[1:-1] for string in re.findall(STRING, nginx[1]))
    return text.replace('\\"', '"').replace("\\t", "\t").replace("%%", "\0").strip()


def spelling_of(variable: str) -> str:
    """As `SPELLINGS` has it, without the conditions that Apache allows after the `%`."""
    if variable.startswith("$"):
        return re.sub("[{}]", "", variable).lower()
    name, letter = re.sub(r"^%[<>!\d,]*|[<>]", "", variable[:-1]), variable[-1]
    return (
        "%>s" if letter == "s" and ">" in variable else f"%{name.lower().replace(' ', '_')}{letter}"
    )


def shape_of(variable: str, field: str | None, before: str, after: str) -> str:
    is_quoted = before.count('"') % 2
    if is_quoted and after.startswith('"') and field != "status":
        return QUOTED
    if field in SHAPES:
        return SHAPES[field]
    if PORT.fullmatch(variable):
        return r"[\d-]*"
    if field == "client" and after.startswith(":"):
        return r"[\w.:\[\]-]*"
    if variable in ("$remote_user", "%u"):
        return USER if after else ".*"
    if variable in ("$ident", "%l"):
        return "[^ .:]+"  # Not an address: a log with the host in front must not pass as ours.
    if field == "host" and not after:
        return '[^ /"?]*'
    if field == "path" and not after:
        return '[^?"]*' if is_quoted else '[^ ?"]*'
    if variable == "$is_args":
        return "[?]?"
    if field in ("request", "user_agent", "content_type"):
        return ".*?" if after else ".*"
    if variable.startswith("$upstream_"):
        return "[^ ]*?(?:(?:,| :) [^ ]+?)*"
    return f"[^{re.escape(after[0])}]*" if after else '[^ "]*'


def compile_format(name: str) -> LogFormat:
    tokens = VARIABLE.split(re.sub(r"%t\b", "[%t]", unwrap(NAMED.get(name, name))))
    texts, variables = (
        [t.replace("\0", "%") for t in tokens[::2]],
        [*map(spelling_of, tokens[1::2])],
    )
    best = {FIELDS[spelling]: spelling for spelling in reversed(FIELDS) if spelling in variables}
    pattern, fields = "^" + re.escape(texts[0]), []
    is_open_ended = False
    for index, variable in enumerate(variables):
        field, after = FIELDS.get(variable), texts[index + 1]
        shape = shape_of(variable, field, "".join(texts[: index + 1]), after)
        is_open_ended |= shape == ".*?" and field is not None
        if field and best[field] == variable and field not in fields:
            fields.append(field)
            pattern += f"({shape}){re.escape(after)}"
        else:
            pattern += f"(?:{shape}){re.escape(after)}"
    if name in NAMED:
        # Of extra trailing fields, a list of addresses is X-Forwarded-For, as nginx ships it.
        # A `common` line ends here, so that a combined one is not read as having no agent.
        last = r'(?: [^"]*)?$' if name == "common" else f'(?:(?: .*?)?? "({FORWARDED_FOR})")?'
        pattern += last
        fields += [] if name == "common" else ["forwarded_for"]
    # Where a field has spaces and no quotes, only the line's end shows where it stops.
    return LogFormat(pattern + "$" * is_open_ended, fields)


def check_format(name: str) -> bool:
    if name in (*NAMED, *JSON_FORMATS, "wikimedia_parquet"):
        return True
    if not VARIABLE.search(name):
        known = ", ".join([*NAMED, *JSON_FORMATS, "wikimedia_parquet"])
        raise DietError(f"webrequest_format must be {known} or a format string, not {name!r}.")
    fields = compile_format(name).fields
    if missing := [need for need, any_of in NEEDED.items() if not set(any_of) & set(fields)]:
        raise DietError(f"webrequest_format does not log {', '.join(missing)}.")
    return True
