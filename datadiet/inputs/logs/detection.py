"""Choose a layout by some of a file's lines. Python looks at these few one at a time."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from datadiet.inputs.logs import times
from datadiet.inputs.logs.fields import Fields, Options
from datadiet.inputs.logs.layout import Layout, Values
from datadiet.inputs.logs.patterns import Pattern, Variable
from python_udfs.errors import DietError

VOTERS = 12
LONGEST_VOTER = 1 << 14
# HAProxy does not name the headers that it captures, so their values have to.
CAPTURES = {
    "$http_x_forwarded_for": r"(\d+(\.\d+){3}|[\da-f]*:[\da-f]*:[\da-f:.]*|, ?)+",
    "$http_referer": r"[a-z-]+://.*",
    "$sent_http_content_type": r"(text|image|application|font|video|audio)/[\w.+-]+(;.*)?",
    "$http_host": r"([\w-]+(\.[\w-]+)+|localhost)(:\d+)?",
    "$http_user_agent": r"[A-Za-z][\w .-]*/v?\d.*",
    "$http_accept_language": r"[a-z]{2}(-[A-Z]{2})?,.*q=.*",
}
FRONT_CONTROLLER = re.compile(r"/(.*/)?(index|app|main|dispatch)\.(php|html|f?cgi)")
FEWEST_PAGES = 20


def detect(
    name: str, layouts: Sequence[Layout], lines: Sequence[str], options: Options
) -> Layout | None:
    """The layout that most of the lines fit, if any does. `name` is their file's."""
    lines = [line for line in lines if len(line) <= LONGEST_VOTER]
    voters = lines[:: len(lines) // VOTERS + 1]
    votes = [[line for line in voters if layout.fits(line)] for layout in layouts]
    if not any(votes):
        return next((one for one in layouts if voters and all(map(one.is_message, voters))), None)
    most = max(votes, key=len)
    rivals = [
        one
        for one, fit in zip(layouts, votes, strict=True)
        if 2 * len({*fit} & {*most}) > len({*most})
    ]
    best, *others = (one for one in rivals if one.name not in {rival.narrows for rival in rivals})
    for other in (other for other in others if other.name != best.name):
        both = pa.array(
            [line for line in most if best.fits(line) and other.fits(line)], pa.string()
        )
        if Fields(best, both, options).batch() != Fields(other, both, options).batch():
            raise DietError(
                f"{name} fits both {best.name} and {other.name}, which read it differently. "
                "Set webrequest_format to the right one."
            )
    return adapted(name, best, lines, options)


def adapted(name: str, layout: Layout, lines: Sequence[str], options: Options) -> Layout:
    """The layout, with what only a file's own lines can tell."""
    has_captures = layout.pattern and "$captures" in layout.pattern.names
    looked_at = lines if layout.optional or has_captures else lines[:: len(lines) // VOTERS + 1]
    sample = [
        values for line in looked_at if (values := layout.peek(line)) and not layout.lacks(values)
    ]
    if is_local(layout, sample) and layout.zone == "unknown" and not options.zone:
        hint = " Caddy's `time_format wall` writes none, and is local time under `time_local`."
        raise DietError(
            f"{name} has times without a UTC offset.{hint * (layout.name == 'caddy')} Log the "
            "offset, or set log_time_zone to the zone of these times, such as UTC or Europe/Paris."
        )
    if layout.zone == "guessed" and not is_local(layout, sample):
        layout = replace(layout, zone="unknown")
    if has_captures and sample:
        layout = replace(
            layout, inner={"$captures": captures([one["$captures"] for one in sample])}
        )
    if shown := tuple(one for one in layout.optional if layout.values_of(one, sample)):
        optional = tuple(one for one in layout.optional if one not in shown)
        layout = replace(layout, omitted=shown, optional=optional)
    if layout.is_json and "user_agent" not in layout.omitted and sample:
        keys = layout.sources.get("user_agent", [])
        if not any(key in values for key in keys for values in sample):
            layout = replace(
                layout, optional=tuple(dict.fromkeys((*layout.optional, "user_agent")))
            )
    return layout


def is_local(layout: Layout, sample: Sequence[Values]) -> bool:
    if layout.strptime:
        return "%z" not in layout.strptime.lower()
    return any(map(times.lacks_offset, layout.values_of("time", sample)))


def captures(texts: Sequence[str]) -> Pattern:
    """The pattern of HAProxy's `{request|headers} {response|headers} `, as most lines have it."""
    rows = [re.split(r"(\} \{|\} |[{|])", text) for text in texts]
    [(marks, _)] = Counter(tuple(row[1::2]) for row in rows).most_common(1)
    if not marks:
        return Pattern("", (Variable("", ""),))
    columns = zip(*(row[2:-1:2] for row in rows if tuple(row[1::2]) == marks), strict=True)
    names: list[str] = []
    for values in ([value for value in column if value] for column in columns):
        kinds = Counter(
            next((n for n, shape in CAPTURES.items() if re.fullmatch(shape, v)), "") for v in values
        )
        # Many requests have no referrer, which is usually captured after the agent.
        blank = "$http_referer" if names[-1:] == ["$http_user_agent"] else ""
        names.append(kinds.most_common(1)[0][0] if kinds else blank)
    pairs = zip(names, marks[1:], strict=True)
    return Pattern(marks[0], tuple(Variable(name, "[^|}]*", mark) for name, mark in pairs))


def served_pages(layout: Layout, lines: Sequence[str]) -> list[str]:
    """The paths of pages among the lines, where only the path after rewrites is logged."""
    if layout.sources.keys() & {"request", "target", "path"}:
        return []
    sample = [values for line in lines if (values := layout.peek(line))]
    sample = [values for values in sample if layout.values_of("status", [values]) == ["200"]]
    targets = layout.values_of("served_path", sample) or layout.values_of("served_target", sample)
    paths = (target.partition("?")[0].removesuffix("-") for target in targets)
    return [path for path in paths if re.search(r"(/[^.]*|\.(php|html?|f?cgi))$", path)]


def check_not_rewritten(pages: Sequence[str]) -> None:
    for path, count in Counter(pages).most_common(1):
        if count >= FEWEST_PAGES and count > 0.9 * len(pages) and FRONT_CONTROLLER.fullmatch(path):
            raise DietError(
                "webrequest_format has only the path after rewrites ($uri or %U), and nearly every "
                "page is one front controller. Log $request_uri, or %r in Apache. If the site "
                "really has one page, write $request_uri in that place in webrequest_format."
            )
