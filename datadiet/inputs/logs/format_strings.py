"""Read an nginx `log_format` or an Apache `LogFormat`, as the server's own file has it."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace

from datadiet.inputs.logs import fields
from datadiet.inputs.logs.layout import Layout, flattened
from datadiet.inputs.logs.patterns import QUOTED, Pattern, Variable, up_to
from python_udfs.errors import DietError

URI_AND_ARGS = "$uri_is_args_args"
SPELLINGS = {
    "client": "$remote_addr $realip_remote_addr %a %h %{c}a %{c}h",
    "forwarded_for": "$http_x_forwarded_for %{x-forwarded-for}i",
    "forwarded_chain": "$proxy_add_x_forwarded_for",
    "real_ip": "$http_x_real_ip $http_cf_connecting_ip $http_true_client_ip"
    " %{x-real-ip}i %{cf-connecting-ip}i %{true-client-ip}i",
    "time": "$time_local %t $time_iso8601 $msec %{sec}t %{%s}t %{msec}t %{usec}t",
    "request": "$request %r",
    "method": "$request_method %m",
    "target": "$request_uri",
    "served_target": URI_AND_ARGS,
    "served_path": "$uri $document_uri %U",
    "query": "$args $query_string %q",
    "status": "$status %>s %s",
    "bytes_sent": "$body_bytes_sent %b %B $bytes_sent %O",
    "host": "$host $http_host %{host}i %V $server_name %v",
    "user_agent": "$http_user_agent %{user-agent}i",
    "referer": "$http_referer %{referer}i",
    "purpose": "$http_sec_purpose $http_purpose $http_x_moz %{sec-purpose}i %{purpose}i %{x-moz}i",
    "range_header": "$http_range %{range}i",
    "country": "$http_cf_ipcountry $http_cloudfront_viewer_country"
    " %{cf-ipcountry}i %{cloudfront-viewer-country}i",
    "accept_language": "$http_accept_language %{accept-language}i",
    "content_type": "$sent_http_content_type $upstream_http_content_type %{content-type}o",
    "x_analytics": "$x_analytics $http_x_analytics $sent_http_x_analytics"
    " %{x-analytics}i %{x-analytics}o",
}
FIELDS = {spelling: name for name, all_ in SPELLINGS.items() for spelling in all_.split()}

VARIABLE = re.compile(r"(\$\{\w+\}|\$\w+|%%|%[<>!\d,]*(?:\{[^}]*\})?[<>]?(?:\^[a-zA-Z])?[a-zA-Z])")
STRING = rf"""'[^'\\]*(?:\\.[^'\\]*)*'|"{QUOTED}\""""
WORD = re.compile(rf"#[^\n]*|({STRING}|(?:\$\{{|[^\s;])+)", re.DOTALL)
ADDRESS_LIST = r"[^ ,]*(?:, ?[^ ,]+)*"
# A name may have spaces, but no " - ": text in front of the client must not pass as the client.
USER = "[^ ]*?(?: (?:[^ -][^ ]*?|-[^ ]+?)?)*?"
PORT = re.compile(r"\$\w+_port|%(\{.*\})?p")
# Further fields are ignored, but not the rest of another line that was run into this one.
REST = Variable("$rest", r"(?:\W.*)?")
SHAPES = {
    **dict.fromkeys(("$time_local", "%t"), r"\d+/\w+/[\d:]+ [+-]\d+"),
    "$time_iso8601": r"[\d-]+[T ][\d:.]+ ?[Z\d:+-]*",
    # Not an address: a log with the host in front must not pass as one without.
    **dict.fromkeys(("$ident", "%l"), "[^ .:]+"),
    **dict.fromkeys(("%{msec_frac}t", "%{usec_frac}t"), r"\d+"),
    **dict.fromkeys(("$server_protocol", "%H"), '[^ "]*'),
    "$is_args": "[?]?",
}
SHORTHANDS = {"%F": "%Y-%m-%d", "%T": "%H:%M:%S", "%R": "%H:%M", "%D": "%m/%d/%y", "%h": "%b"}
SHORTHANDS |= {"%X": "%H:%M:%S", "%r": "%I:%M:%S %p", "%c": "%a %b %d %H:%M:%S %Y", "%e": "%d"}
CONVERSIONS = {"Y": r"\d{4}", "z": r"[+-]\d\d:?\d\d", **dict.fromkeys("aAbBpZ", "[A-Za-z]+")}
CONVERSIONS |= dict.fromkeys("dmyHIMS", r"[ \d]?\d")


def unwrap(text: str) -> str:
    """The format itself, without the directive, name, quotes and comments round it."""
    text = re.sub(r"\\\r?\n", "", text).strip()
    text = re.sub(r"\A(#.*\n\s*)+", "", text)
    words = [word for word in WORD.findall(text) if word]
    directive = words[0].lower() if words else ""
    if directive == "log_format":
        words = [word for word in words[2:] if not word.startswith("escape=")]
    elif directive in ("logformat", "customlog", "globallog"):
        words = words[1:2] if directive == "logformat" else words[2:3]
    elif re.fullmatch(rf"(?:{STRING})(?:\s+[\w.-]+)?;?", text, re.DOTALL):
        words = words[:1]
    elif not (text.startswith("'") and all(re.fullmatch(STRING, word) for word in words)):
        words = [f"'{text}'"]
    text = "".join(word[1:-1] if word[0] in "'\"" else word for word in words)
    return re.sub(r"""\\(["'])""", r"\1", text).replace("\\t", "\t").removesuffix("\\n").strip()


def spelling_of(variable: str) -> str:
    """As `SPELLINGS` has it, without the conditions that Apache allows after the `%`."""
    if variable.startswith("$"):
        return re.sub("[{}]", "", variable).lower()
    name, letter = re.sub(r"^%[<>!\d,]*|[<>]", "", variable[:-1]), variable[-1]
    if letter == "t":
        name = re.sub(r"(?<=\{)(begin|end)(:|(?=\}))", "", name).replace("{}", "")
        return f"%{re.sub('%.', lambda m: SHORTHANDS.get(m[0], m[0]), name)}t".replace(" ", "\0")
    return "%>s" if letter == "s" and ">" in variable else f"%{name.lower()}{letter}"


def strftime_of(variable: str) -> str | None:
    is_strftime = re.fullmatch(r"%\{.*%.*\}t", variable) and variable not in FIELDS
    return variable[2:-2].replace("\0", " ") if is_strftime else None


def check_strptime(strptime: str) -> None:
    letters = set(re.findall("%(.)", strptime))
    if unknown := sorted(letters - CONVERSIONS.keys()):
        raise DietError(f"webrequest_format has a time with %{unknown[0]}, which is not read.")
    if strptime and not all(letters & set(part) for part in ("Yy", "mbB", "d", "HI", "M")):
        raise DietError("webrequest_format does not log the time with its date, hour and minute.")


def shape_of(variable: str, before: str, after: str) -> str:
    field, is_quoted = FIELDS.get(variable), before.count('"') % 2
    if field == "status":
        return r"\d{3}|-"
    if variable in SHAPES:
        return SHAPES[variable]
    if strftime := strftime_of(variable):
        return re.sub("%(.)", lambda m: CONVERSIONS.get(m[1], ".+?"), re.escape(strftime))
    if is_quoted and after.startswith('"'):
        return QUOTED
    if field in ("forwarded_for", "forwarded_chain"):
        return ADDRESS_LIST
    if PORT.fullmatch(variable):
        return r"[\d-]*"
    if field == "client" and after.startswith(":"):
        return r"[\w.:\[\]-]*"
    if variable in ("$remote_user", "%u"):
        return USER if after else ".*"
    if field == "host" and not after:
        return '[^ /"?]*'
    if field == "served_path" and not after:
        return '[^?"]*' if is_quoted else '[^ ?"]*'
    if field in ("request", "user_agent", "content_type"):
        return ".*?" if after else ".*"
    if variable.startswith("$upstream_"):
        return "[^ ]*?(?:(?:,| :) [^ ]+?)*"
    return up_to(after[0]) if after else '[^ "]*'


def pattern_of(text: str, shapes: Mapping[str, str] = {}, rest: Variable = REST) -> Pattern:
    """`shapes` says what some variables look like, where their surroundings do not."""
    text = re.sub(
        r"\$\{?(document_)?uri\}?\$\{?is_args\}?\$\{?(args|query_string)\}?", URI_AND_ARGS, text
    )
    names, texts = [], [""]
    for number, token in enumerate(VARIABLE.split(text)):
        if number % 2 == 0 or token == "%%":
            texts[-1] += "%" if number % 2 else token
        else:
            names.append(spelling_of(token))
            texts[-1] += "[" * (names[-1] == "%t")
            texts.append("]" * (names[-1] == "%t"))
    variables = [
        Variable(name, shapes.get(name) or shape_of(name, "".join(texts[:n]), texts[n]), texts[n])
        for n, name in enumerate(names, 1)
    ]
    # Where a field has spaces and no quotes, only the line's end shows where it stops.
    is_open_ended = any(one.shape == ".*?" and one.name in FIELDS for one in variables)
    return Pattern(texts[0], (*variables, *([] if is_open_ended else [rest])))


def layouts_of(setting: str) -> list[Layout]:
    """A format that spells out JSON is read as JSON, and by its pattern where a line is none."""
    text = unwrap(setting)
    pattern = pattern_of(text)
    layout = Layout("the format string", SPELLINGS, pattern)
    if not re.search(r"escape=(json|none)", setting):
        layout = replace(layout, decoders={"served_target": fields.without_empty_args})
    parts = {name: strftime for name in pattern.names if (strftime := strftime_of(name))}
    if parts and "time" not in layout.sources:
        spellings = SPELLINGS | {"time": " ".join(parts)}
        layout = replace(layout, spellings=spellings, strptime=" ".join(parts.values()))
    values = json_values(text)
    if not values:
        return [layout]
    inner = {key: value_pattern(value) for key, value in values.items()}
    inner = {key: one for key, one in inner.items() if layout.wanted.intersection(one.names)}
    spellings = {name: " ".join(sources) for name, sources in layout.sources.items()}
    return [replace(layout, spellings=spellings, pattern=None, is_json=True, inner=inner), layout]


def json_values(text: str) -> dict[str, str]:
    """The template of each value that has variables, by its key."""
    quoted = re.sub(rf'("{QUOTED}")|{VARIABLE.pattern}', lambda m: m[1] or f'"{m[0]}"', text)
    try:
        values = flattened(json.loads(quoted)) if text.startswith("{") else []
    except ValueError:
        return {}
    return {key: value for key, value in values if VARIABLE.search(str(value))}


def value_pattern(template: str) -> Pattern:
    """The last variable of a JSON value takes the rest of it."""
    pattern = pattern_of(template)
    *first, last = (one for one in pattern.variables if one != REST)
    return Pattern(pattern.before, (*first, replace(last, shape=".*")))
