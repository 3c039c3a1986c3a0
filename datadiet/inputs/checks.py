"""Judge a load by counts of its rows: which files to leave out, and whether to stop."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from datadiet.inputs.files import InputFile
from datadiet.store.ingest import Counts

# Fewer unreadable rows than this are an accident of rotation, not the sign of a wrong format.
FEWEST_TO_REFUSE = 3
FEWEST_IN_A_SOUND_FILE = 20
# Fewer pageviews than this, in a row, may be a server's own or those of a reader's own proxy.
FEWEST_TO_SHOW_A_PROXY = 10
# So many pageviews that another log has too are no coincidence, however long the file.
FEWEST_TO_OVERLAP = 100
PAGEVIEW = "request_kind = 'pageview'"

# The rows that each count is of, as SQL over the input's model.
UNREADABLE = {"unreadable": "period_start is null"}
REQUEST_COUNTS = UNREADABLE | {
    "malformed": "request_kind = 'malformed'",
    "pageviews": PAGEVIEW,
    **{sign: f"proxy_sign = '{sign}'" for sign in ("undeclared", "cdn", "unlogged")},
    **{f"{sign}_views": f"proxy_sign = '{sign}' and {PAGEVIEW}" for sign in ("undeclared", "cdn")},
}
PROXY_SIGNS = {
    "undeclared": "carry X-Forwarded-For or come from a private address, so the logged address may "
    "be a proxy's. Set trusted_proxies to the number of proxies, or 0 for none.",
    "cdn": "come from a CDN's own addresses, with no header that names the reader. Log the real "
    "address: in nginx by set_real_ip_from and `real_ip_header CF-Connecting-IP`, in Apache by "
    "mod_remoteip; or log X-Forwarded-For and set trusted_proxies to 1. With trusted_proxies: 0 "
    "the run goes on, and all those readers count as one.",
}


def grouped(counts: Counts, key: str) -> dict[int, Counts]:
    groups = defaultdict(list)
    for row in counts:
        groups[int(row[key])].append(row)
    return dict(sorted(groups.items()))


def tally(counts: Counts, name: str, among: str = "row_count") -> tuple[int, int]:
    return sum(int(row[name]) for row in counts), sum(int(row[among]) for row in counts)


def is_most(wrong: int, rows: int, fewest: int = FEWEST_TO_REFUSE, share: float = 0.5) -> bool:
    return wrong > share * rows and wrong >= fewest


def is_all(wrong: int, rows: int) -> bool:
    return 0 < wrong == rows


def second_log(twins: Counts, read: Counts) -> Mapping[str, Any] | None:
    """The row of `twins` that shows a file to repeat stored rows, or else an earlier file's."""
    views = {n: tally(some, "pageviews")[0] for n, some in grouped(read, "source_id").items()}
    for row in sorted(twins, key=lambda row: (row["other_id"], row["source_id"])):
        count = int(row["twin_count"])
        if (
            is_most(count, int(row["new_count"]))
            or is_all(count, views[int(row["source_id"])])
            or count >= FEWEST_TO_OVERLAP
        ):
            return row
    return None


@dataclass
class Checks:
    """`read` counts all rows of the files, and `new` those that are not stored yet."""

    files: Sequence[InputFile]
    read: Counts
    new: Counts
    is_first_load: bool

    def figures(self, counts: Counts, name: str, among: str = "row_count") -> str:
        """It names the file with the most such rows among `counts`."""
        tallies = {n: tally(some, name, among) for n, some in grouped(counts, "source_id").items()}
        worst = max(tallies, key=tallies.__getitem__)
        return "{}: {:,} of {:,}".format(self.files[worst].name, *tallies[worst])

    def files_without_a_row(self) -> Iterator[tuple[int, Counts]]:
        for source_id, some in grouped(self.read, "source_id").items():
            if is_all(*tally(some, "unreadable")):
                yield source_id, some

    def mostly_unreadable_files(
        self, grown: Collection[InputFile] = ()
    ) -> Iterator[tuple[int, Counts]]:
        """Those whose new rows are mostly unreadable: old rows would outvote a change."""
        read = grouped(self.read, "source_id")
        is_all_wrong = self.is_first_load and is_all(*tally(self.read, "unreadable"))
        for source_id, new in grouped(self.new, "source_id").items():
            is_sound = self.files[source_id] in grown or not is_most(
                *tally(read[source_id], "unreadable")
            )
            fewest = FEWEST_IN_A_SOUND_FILE if is_sound else FEWEST_TO_REFUSE
            if is_all_wrong or is_most(*tally(new, "unreadable"), fewest):
                yield source_id, new

    def client_problems(
        self, settings: Mapping[str, Any], streaks: dict[str, int]
    ) -> Iterator[str]:
        """Signs that the logged addresses are not the readers', which makes all numbers wrong.

        `streaks` is brought up to date: for each sign, the pageviews of the latest loads that
        mostly had it. A small site brings only a few in each run.
        """
        for sign, meaning in PROXY_SIGNS.items():
            signed = tally(self.read, sign)
            if self.is_first_load and (is_all(*signed) or is_most(*signed)):
                yield f"{self.figures(self.read, sign)} requests {meaning}"
            views = (f"{sign}_views", "pageviews")
            count, total = tally(self.new, *views)
            earlier = streaks.get(sign, 0) if is_most(count, total, 0) or not total else 0
            streaks[sign] = earlier + count * is_most(count, total, 0)
            for some, known in [
                (self.new, earlier),
                *((c, 0) for c in grouped(self.new, "period_key").values()),
            ]:
                if is_most(*tally(some, *views), FEWEST_TO_SHOW_A_PROXY - known):
                    yield f"{self.figures(some, *views)} new pageviews {meaning}"
        if self.is_first_load and is_all(*tally(self.read, "unlogged")):
            yield (
                f"trusted_proxies is {settings['trusted_proxies']}, but no request has "
                "X-Forwarded-For. Log that header, name it in a format string, or set "
                "trusted_proxies to 0."
            )
        if self.is_first_load and is_all(*tally(self.read, "malformed")):
            yield (
                f"{self.figures(self.read, 'malformed')} lines have no usable client address. "
                "Is webrequest_format right?"
            )
