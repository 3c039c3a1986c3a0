"""Address ranges as regular expressions over canonical IPs, which SQL can then match by itself."""

from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network
from itertools import groupby

IPV6_BITS = 64  # A canonical IP has no more.


def range_pattern(ranges: Iterable[str]) -> str:
    """What the canonical IPs begin with that lie in any of some ranges."""
    networks = (ip_network(text, strict=False) for text in ranges)
    return "|".join(
        ipv4_pattern(network) if isinstance(network, IPv4Network) else ipv6_pattern(network)
        for network in networks
    )


def ipv4_pattern(network: IPv4Network) -> str:
    octets = []
    for first, last in zip(network[0].packed, network[-1].packed, strict=True):
        numbers = map(str, range(first, last + 1))
        tens = groupby(numbers, lambda number: number[:-1])
        values = "|".join(f"{ten}[{''.join(number[-1] for number in some)}]" for ten, some in tens)
        octets.append("[0-9]+" if last - first == 255 else f"(?:{values})")
    return "[.]".join(octets) + "$"


def ipv6_pattern(network: IPv6Network) -> str:
    """Built from the right, because a canonical IP leaves out the groups of zeros at its end."""
    pattern, may_end = "", True
    prefix = min(network.prefixlen, IPV6_BITS)
    for start in reversed(range(0, max(prefix, 1), 16)):
        first = int(network[0]) >> (112 - start) & 0xFFFF
        may_end &= first == 0
        pattern = f"(?:{group_pattern(first, max(start + 16 - prefix, 0))}):{pattern}"
        if may_end:
            pattern = f"(?:{pattern}|::?/)"
    return pattern


def group_pattern(first: int, free_bits: int) -> str:
    digits, bits = divmod(free_bits, 4)
    heads = range(first >> 4 * digits, (first >> 4 * digits) + 2**bits)
    if not digits:
        return "|".join(f"{head:x}" for head in heads)
    return "|".join(
        f"{head:x}[0-9a-f]{{{digits}}}" if head else f"[0-9a-f]{{1,{digits}}}" for head in heads
    )
