"""Take e-mail addresses, and each event's own IP address, out of the texts that are kept."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from datadiet.events import personal
from datadiet.events.columns import texts_in, with_texts
from datadiet.events.rules import IP_NAME, Key, Rule, key_of
from datadiet.inputs.batch_sql import compute

SENDERS = "select array_to_string(regexp_extract_all(value, ?, 1), ' ') from batch"
# Only spares Python the commonest case: one IPv4 address, which the text does not hold.
MAY_HOLD = """
select contains(value.text, trim(value.own, '"'))
    or not regexp_full_match(value.own, '"[0-9.]*"')
from batch
"""


def rows_matching(texts: pa.Array, pattern: str) -> np.ndarray:
    return np.flatnonzero(pc.match_substring_regex(texts, pattern).fill_null(False))


def senders(lines: pa.Array, root: Rule) -> pa.Array:
    """For each event, what its fields for an address hold, listed or not and at any depth."""
    located = (re.sub(r"\W", ".", key[-1]) for key in root.keys_with("country"))
    names = "|".join([IP_NAME, *located])
    return compute(SENDERS, lines, rf'(?i)"(?:{names})"\s*:\s*("[^"]*"|\[[^\]]*\])')


def without_own_ips(texts: pa.Array, lines: pa.Array, owners: np.ndarray, root: Rule) -> pa.Array:
    """`owners` gives the position in `lines` of the event that each text is from."""
    if not len(rows := rows_matching(texts, personal.LIKE_AN_IP)):
        return texts
    events, positions = np.unique(owners[rows], return_inverse=True)
    own = senders(lines.take(events), root).fill_null("").take(positions)
    pairs = pa.StructArray.from_arrays([texts.take(rows), own], ["text", "own"])
    may_hold = np.asarray(pc.and_(compute(MAY_HOLD, pairs), pc.not_equal(own, "")))
    clean = [personal.without_addresses(*pair.values()) for pair in pairs.filter(may_hold).tolist()]
    is_changed = np.isin(np.arange(len(texts)), rows[may_hold])
    return pc.replace_with_mask(texts, is_changed, pa.array(clean, texts.type))


def redact(
    rows: pa.RecordBatch, events: pa.RecordBatch, root: Rule, counts: Counter[Key]
) -> pa.RecordBatch:
    """Adds the number of texts that changed to `counts`."""

    def clean(names: Key, texts: pa.Array, owners: np.ndarray) -> pa.Array:
        if root.action_at(key_of(names)) != "keep":
            return texts
        found = personal.without_emails(without_own_ips(texts, events["payload"], owners, root))
        if found is not texts and (changed := pc.not_equal(found, texts).true_count):
            counts[names] += changed
        return found

    return with_texts(rows, clean)


def like_ips(rows: pa.RecordBatch, root: Rule) -> Iterator[tuple[Key, pa.Array, np.ndarray]]:
    """The kept texts that may hold an address."""
    for names, texts, owners in texts_in(rows):
        is_kept = root.action_at(key_of(names)) == "keep"
        if is_kept and len(found := rows_matching(texts, personal.LIKE_AN_IP)):
            yield names, texts.take(found), owners[found]


class OwnIps:
    """Finds retained texts that hold their event's address, though no row says whose it is.

    One event's address may be another's version, so a text offends when it is retained more often
    than events sent it that do not come from that address.
    """

    def __init__(self, root: Rule) -> None:
        self.root = root
        self.surplus: Counter[tuple[Key, str]] = Counter()
        self.cleaned: dict[tuple[Key, str], str] = {}

    def add_retained(self, rows: pa.RecordBatch) -> None:
        for names, texts, _ in like_ips(rows, self.root):
            self.count(names, texts, 1)

    def add_raw(self, rows: pa.RecordBatch, events: pa.RecordBatch) -> None:
        """`rows` are what the list makes of `events`, before anything is taken out."""
        for names, texts, owners in like_ips(rows, self.root):
            clean = without_own_ips(texts, events["payload"], owners, self.root)
            is_own = pc.not_equal(texts, clean)
            self.count(names, texts.filter(pc.invert(is_own)), -1)
            pairs = zip(texts.filter(is_own).tolist(), clean.filter(is_own).tolist(), strict=True)
            self.cleaned |= {(names, text): without for text, without in pairs}

    def add(self, other: OwnIps) -> None:
        self.surplus.update(other.surplus)
        self.cleaned |= other.cleaned

    def count(self, names: Key, texts: pa.Array, sign: int) -> None:
        for row in pc.value_counts(texts).tolist():
            self.surplus[names, row["values"]] += sign * row["counts"]

    def offenders(self) -> dict[tuple[Key, str], str]:
        """Each offending column and text, with what it should read."""
        return {
            (names, text): clean
            for (names, text), clean in self.cleaned.items()
            # Such a text may be what another event's became.
            if self.surplus[names, text] > 0 and personal.HIDDEN not in text
        }
