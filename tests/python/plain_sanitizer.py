"""The sanitizer's rules in plain Python, for one period. The SQL must give exactly these rows."""

import csv
import hashlib
import math
from collections import Counter, defaultdict, namedtuple
from fractions import Fraction

from support import PROJECT

View = namedtuple("View", "ip agent hour project agent_type page values")
# `values` has one tuple for each hierarchy, in this order. The first two make a bucket's place.
HIERARCHIES = ("access", "geography", "os", "browser", "app", "device", "carrier")
STRONGEST_PULL, DEAREST_RESCUE = 12_000, 60_000
with (PROJECT / "seeds/generalization_patterns.csv").open() as seed:
    PATTERNS = [
        {name: value if name == "site" else int(value) for name, value in row.items()}
        for row in csv.DictReader(seed)
    ]


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def digest(*texts):
    return int(hashlib.md5("\n".join(texts).encode()).hexdigest()[:15], 16)


def without_wrong_ips(views, settings):
    return [
        view
        for group in grouped(views, lambda v: (v.ip, v.hour)).values()
        if len({v.agent for v in group}) < settings["ip_user_agent_threshold"]
        and len(group) < settings["ip_request_threshold"]
        for view in group
    ]


def by_network(views):
    return list(Counter(view.ip.rpartition(".")[0] for view in views).values())


def spare_views(counts, settings):
    return math.floor(Fraction(str(settings["max_ip_share"])) * sum(counts)) - max(counts)


def has_crowd(counts, settings):
    return len(counts) >= settings["min_ips"] and spare_views(counts, settings) >= 0


def is_safe(views, settings):
    pages = {view.page for view in views}
    return has_crowd(by_network(views), settings) and len(pages) >= settings["min_pages"]


def need(members, settings):
    """The guess of a vote: sums over the members, and one bit for each page. None if it fails."""
    bits = {digest(view.page) % 63 for views in members for view in views}
    counts = [count for views in members for count in by_network(views)]
    min_bits = round(63 * (1 - (62 / 63) ** settings["min_pages"]))
    if not has_crowd(counts, settings) or len(bits) < min_bits:
        return None
    missing = max(0, max(counts) * (1 / settings["max_ip_share"] - 1) - 1)
    return min(1, missing / max(1, sum(counts) - max(counts)))


def generalized(bucket, pattern):
    """A hidden value is None, and so differs from one that came as `Redacted`."""
    depths = [pattern[f"{name}_depth"] for name in HIERARCHIES]
    paths = zip(bucket[2], depths, strict=True)
    return *bucket[:2], tuple(p[:d] + (None,) * (len(p) - d) for p, d in paths)


def tie_break(bucket):
    project, agent_type, ((access,), geography, *client) = bucket
    place = project, "default", agent_type, access, geography[1], *geography
    return digest(*place) + digest(*sum(client, ()))


class Election:
    def __init__(self, views, settings):
        self.settings = settings
        self.counts = Counter(
            (name, path[:depth])
            for view in views
            for name, path in zip(HIERARCHIES, view.values, strict=True)
            for depth in range(len(path) + 1)
        )
        self.buckets = grouped(views, lambda v: (v.project, v.agent_type, v.values))
        self.waiting = {b for b, members in self.buckets.items() if not is_safe(members, settings)}
        self.untouched = {b: [b] for b in self.buckets.keys() - self.waiting}
        self.merged, self.pattern, self.spare, self.rescues = {}, {}, {}, 0

    def views(self, buckets):
        return [view for bucket in buckets for view in self.buckets[bucket]]

    def cost(self, bucket, pattern):
        total = 1000 * pattern["extra_bits"]
        for name, path in zip(HIERARCHIES, bucket[2], strict=True):
            rarity = self.counts[name, path[: pattern[f"{name}_depth"]]] / self.counts[name, path]
            total += round(1000 * math.log2(rarity))
        return total

    def votes(self, offered):
        fits = grouped([(b, p) for b in self.waiting for p in offered], lambda o: generalized(*o))
        choices = defaultdict(list)
        for target, options in fits.items():
            is_open = target in self.merged or len(offered) == 1
            pull = 0 if is_open else need([self.buckets[b] for b, _ in options], self.settings)
            for bucket, pattern in options if pull is not None else []:
                rank = self.cost(bucket, pattern) + math.floor(STRONGEST_PULL * (1 - pull))
                choices[bucket].append((rank, pattern["pattern"], target))
        return grouped(choices, lambda bucket: min(choices[bucket])[1:])

    def helpers(self, target, pattern, came):
        """The fewest of the cheapest merged buckets that make a last resort safe."""
        offers = sorted(
            (
                sum(
                    (self.cost(b, pattern) - self.cost(b, self.pattern[key])) * len(self.buckets[b])
                    for b in members
                ),
                min(map(tie_break, members)),
                key,
            )
            for key, members in self.merged.items()
            if key != target and all(generalized(b, pattern) == target for b in members)
        )
        spare, total = spare_views(by_network(came), self.settings), 0
        for count, (price, _, key) in enumerate(offers, start=1):
            spare, total = spare + self.spare[key], total + price
            if spare >= 0 and total <= DEAREST_RESCUE * len(came):
                return [key for *_, key in offers[:count]]
        return []

    def hold_round(self, offered):
        for (number, target), voters in self.votes(offered).items():
            members, pattern = self.merged.get(target, []) + voters, PATTERNS[number]
            came = self.views(members)
            if is_safe(came, self.settings):
                self.spare[target] = spare_views(by_network(came), self.settings)
            elif len(offered) == 1 and (helpers := self.helpers(target, pattern, came)):
                members += [bucket for key in helpers for bucket in self.merged.pop(key)]
                self.spare[target], self.rescues = 0, self.rescues + 1
            else:
                continue
            self.merged[target], self.pattern[target] = members, pattern
            self.waiting -= set(voters)


def release(views, settings):
    """How many views are released under each project, agent type and values; and the rescues."""
    election = Election(without_wrong_ips(views, settings), settings)
    patterns = [p for p in PATTERNS if p["site"] in ("any", settings["site"])]
    for number in range(1, max(p["last_round"] for p in patterns) + 1):
        election.hold_round([p for p in patterns if p["first_round"] <= number <= p["last_round"]])
    released = Counter()
    for (project, agent_type, values), members in (election.untouched | election.merged).items():
        shown = (value or "Redacted" for path in values for value in path)
        released[project, agent_type, *shown] += len(election.views(members))
    return released, election.rescues
