"""One spelling for each IP: an IPv4 address, an IPv6 /64 or a host name."""

import re
from socket import AF_INET6, inet_ntoa, inet_ntop, inet_pton

IPV4 = re.compile(r"(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?::\d+)?", re.ASCII)
IPV6_WRAPPING = re.compile(r"^\[|(%[^\]]*)?(\](:\d+)?)?$")
HOST_NAME = re.compile(r"(?=.*[a-z])[a-z0-9_][a-z0-9_.-]{0,252}")
# IPv6 prefixes that wrap an IPv4 address, and the byte at which it begins.
WRAPPERS = {
    bytes(10) + b"\xff\xff": 12,  # IPv4-mapped
    b"\x00\x64\xff\x9b": 12,  # NAT64
    b"\x20\x02": 2,  # 6to4
}
TEREDO = b"\x20\x01\x00\x00"  # It ends in the client's IPv4 address, with every bit flipped.
NOBODY = ("unknown", "null", "none", "0.0.0.0")


def canonical_ip(client: str) -> str | None:
    text = client.strip().lower()
    if text in NOBODY:
        return None
    if ipv4 := IPV4.fullmatch(text):
        octets = [int(octet) for octet in ipv4.groups()]
        return inet_ntoa(bytes(octets)) if max(octets) < 256 else None
    if ":" not in text:
        return text.rstrip(".") if HOST_NAME.fullmatch(text) else None
    try:
        packed = inet_pton(AF_INET6, IPV6_WRAPPING.sub("", text))
    except OSError, ValueError:
        return None
    for prefix, start in WRAPPERS.items():
        if packed.startswith(prefix):
            return inet_ntoa(packed[start : start + 4])
    if packed.startswith(TEREDO):
        return inet_ntoa(bytes(byte ^ 0xFF for byte in packed[12:]))
    return f"{inet_ntop(AF_INET6, packed[:8] + bytes(8))}/64" if any(packed) else None
