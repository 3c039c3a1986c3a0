"""The sanitizer's rules in plain Python, for one period. The SQL must give exactly these rows."""

import csv
import hashlib
import math
from collections import Counter, defaultdict, namedtuple

from support import PROJECT

View = namedtuple("View", "ip agent hour project agent_type page values")
# `values` has one tuple for each hierarchy, in this order.
HIERARCHIES = ("geography", "os", "browser", "device", "app", "carrier")
with (PROJECT / "seeds/generalization_patterns.csv").open() as seed:
    PATTERNS = [{name: int(value) for name, value in row.items()} for row in csv.DictReader(seed)]


def grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def without_wrong_ips(views, settings):
    return [
        view
        for group in grouped(views, lambda v: (v.ip, v.hour)).values()
        if len({v.agent for v in group}) < settings["ip_user_agent_threshold"]
        and len(group) < settings["ip_request_threshold"]
        for view in group
    ]


def is_safe(views, settings):
    by_ip = Counter(view.ip for view in views)
    return (
        len(by_ip) >= settings["min_ips"]
        and len({view.page for view in views}) >= settings["min_pages"]
        and max(by_ip.values()) / len(views) <= settings["max_ip_share"]
    )


def looks_safe(members, settings):
    """The guess of a vote: sums over the members, and one bit for each page."""
    pages = [{view.page for view in views} for views in members]
    bits = {int(hashlib.md5(page.encode()).hexdigest()[:15], 16) % 63 for s in pages for page in s}
    by_ip = [count for views in members for count in Counter(v.ip for v in views).values()]
    return (
        len(by_ip) >= settings["min_ips"]
        and len(bits) >= round(63 * (1 - (62 / 63) ** settings["min_pages"]))
        and max(by_ip) / sum(by_ip) <= settings["max_ip_share"]
    )


def generalized(bucket, pattern):
    depths = [pattern[f"{name}_depth"] for name in HIERARCHIES]
    paths = zip(bucket[2], depths, strict=True)
    return *bucket[:2], tuple(p[:d] + ("Redacted",) * (len(p) - d) for p, d in paths)


def cost(bucket, pattern, counts):
    bits = [0.0, 0.0]
    for name, path in zip(HIERARCHIES, bucket[2], strict=True):
        for depth in range(pattern[f"{name}_depth"], len(path)):
            weight = 2 if name == "geography" and depth < 2 else 1
            rarity = counts[name, path[:depth]] / counts[name, path[: depth + 1]]
            bits[name != "geography"] += weight * math.log2(rarity)
    return sum(round(1000 * side) for side in bits), pattern["pattern"]


def publish(views, settings):
    """How many views are published under each (project, agent type, values, title)."""
    views = without_wrong_ips(views, settings)
    counts = Counter(
        (name, path[:depth])
        for view in views
        for name, path in zip(HIERARCHIES, view.values, strict=True)
        for depth in range(len(path) + 1)
    )
    buckets = grouped(views, lambda v: (v.project, v.agent_type, v.values))
    untouched = {b: members for b, members in buckets.items() if is_safe(members, settings)}
    waiting, merged = buckets.keys() - untouched.keys(), {}
    for number in range(1, PATTERNS[-1]["last_round"] + 1):
        offered = [p for p in PATTERNS if p["first_round"] <= number <= p["last_round"]]
        fits = grouped([(b, p) for b in waiting for p in offered], lambda o: generalized(*o))
        votes = defaultdict(list)
        for target, options in fits.items():
            if target in merged or looks_safe([buckets[b] for b, _ in options], settings):
                for bucket, pattern in options:
                    votes[bucket].append((cost(bucket, pattern, counts), target))
        for target, voters in grouped(votes, lambda b, votes=votes: min(votes[b])[1]).items():
            came = merged.get(target, []) + [view for b in voters for view in buckets[b]]
            if is_safe(came, settings):
                merged[target] = came
                waiting -= set(voters)

    readers = grouped([v for v in views if v.agent_type != "spider"], lambda v: (v.project, v.page))
    common = {
        p for p, seen in readers.items() if len({v.ip for v in seen}) >= settings["min_page_ips"]
    }
    return Counter(
        (*bucket, view.page if (view.project, view.page) in common else "Redacted")
        for bucket, members in (untouched | merged).items()
        for view in members
    )
