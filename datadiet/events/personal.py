"""How an e-mail address and an IP address look inside a text."""

import functools
import ipaddress
import re
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

HIDDEN = "Redacted"
LETTER = r"[\pL\pN_-]"
# Also as a URL spells one. A first label such as `2x` is an image's: logo@2x.png.
EMAIL = (
    r"(?:[\pL\pN_.+'-]|%2[Bb])+(?:@|%40|%2540)"
    rf"(?:{LETTER}{{3,}}|{LETTER}|\pL{LETTER}|{LETTER}[^x.\s])(?:\.{LETTER}+)*\.\pL{{2,}}"
)
LIKE_AN_IP = r"\d\.\d+\.\d+\.\d|::|(?::[0-9A-Fa-f]{1,4}){7}|(?:%3[Aa][0-9A-Fa-f]{0,4}){2}"
IPV4 = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}", re.ASCII)
IPV6 = re.compile(r"[0-9a-f:]{3,39}")
MOST_ADDRESSES = 20


def has_email(texts: pa.Array) -> pa.Array:
    return pc.match_substring_regex(texts, EMAIL)


def without_emails(texts: pa.Array) -> pa.Array:
    """Again and again, as `a@b.co@c.org` leaves what reads as another address."""
    while has_email(texts).true_count:
        texts = pc.replace_substring_regex(texts, EMAIL, HIDDEN)
    return texts


def spellings(addresses: str) -> set[str]:
    """The usual spellings of each address in a text such as a forwarding header."""
    found = set(IPV4.findall(addresses)[:MOST_ADDRESSES]) - {"0.0.0.0"}
    for text in IPV6.findall(IPV4.sub("x", addresses.lower()))[:MOST_ADDRESSES]:
        with suppress(ValueError):
            full = ipaddress.IPv6Address(text).exploded
            short = re.sub(r"\b0{1,3}", "", full)
            found |= {text, full, short, ipaddress.IPv6Address(text).compressed}
    return found | {text.replace(":", "%3a") for text in found}


def without_addresses(text: str, addresses: str) -> str:
    lower = text.lower()
    for address in sorted(spellings(addresses), key=lambda some: (-len(some), some)):
        if address in lower:
            digit = r"\d" if "." in address else "[0-9a-f]"
            alone = rf"(?i)(?:(?<!{digit})|(?<=%[0-9a-f]{{2}})){re.escape(address)}(?!{digit})"
            text = re.sub(alone, HIDDEN, text)
    return text


@functools.lru_cache(maxsize=10_000)
def is_personal_name(name: str) -> bool:
    """Whether a key that an event chose is someone's address, and not the name of a field."""
    is_email = ("@" in name or "%" in name) and has_email(pa.array([name])).true_count
    return bool(is_email or spellings(name))
