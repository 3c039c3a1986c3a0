"""The project's regular expressions are RE2's, as in DuckDB and Arrow. Spark runs Java's."""

import re

ESCAPE = r"\\Q.*?(?:\\E|\Z)|\\[pPx]\{[^}]*\}|\\."
NAMED_CLASS = r"\[:\^?[a-z]+:\]"
REPEAT = r"\{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\}"
TOKEN = re.compile(
    rf"{ESCAPE}|{REPEAT}|\[\^?\]?(?:{ESCAPE}|{NAMED_CLASS}|[^\]])*\]"
    r"|\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]|.",
    re.DOTALL,
)
CLASS_MEMBER = re.compile(rf"{ESCAPE}|{NAMED_CLASS}|.", re.DOTALL)
CLASS_NAMES = {"ascii": "ASCII", "xdigit": "XDigit"}
WORD_EDGE = r"(?:(?<=\w)(?!\w)|(?<!\w)(?=\w))"
ANYWHERE = {r"\s": r"[\t\n\f\r ]", r"\S": r"[^\t\n\f\r ]", r"\v": r"\x0b"}
OUTSIDE_CLASS = {r"\b": WORD_EDGE, r"\B": f"(?!{WORD_EDGE})"}


def java_member(member: str) -> str:
    """What means the same inside and outside of brackets."""
    if re.fullmatch(NAMED_CLASS, member):
        name, is_negated = member.strip("[:^]"), "^" in member
        if name == "word":
            return r"\W" if is_negated else r"\w"
        return rf"\{'P' if is_negated else 'p'}{{{CLASS_NAMES.get(name, name.title())}}}"
    if script := re.fullmatch(r"\\([pP])\{(\^?)(\w+)\}", member):
        letter = script[1].swapcase() if script[2] else script[1]
        return rf"\{letter}{{{'all' if script[3] == 'Any' else 'Is' + script[3]}}}"
    return f"\\{member}" if member in "[]&{" else ANYWHERE.get(member, member)


def to_java(pattern: str) -> str:
    """In Java, unless told otherwise, `$` also matches before a last line end, `.` skips five
    kinds of line end, `(?i)` knows only ASCII, and `[[:alpha:]]` is a set of six characters."""
    parts, is_multiline = ["(?du)"], False
    for token in TOKEN.findall(pattern):
        if token.startswith("["):
            parts += ["[", *map(java_member, CLASS_MEMBER.findall(token[1:-1])), "]"]
        elif token.startswith("(?"):
            is_multiline |= "m" in token.partition("-")[0] and not token.endswith(">")
            parts.append("(" if token.endswith(">") else token.replace("U", ""))
        elif token == "$" and not is_multiline:
            parts.append(r"\z")
        else:
            parts.append(OUTSIDE_CLASS.get(token) or java_member(token))
    return "".join(parts)
