"""Spark's errors, as users are shown them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.errors.exceptions.captured import CapturedException

from datadiet.dbt_plugin.parquet_inputs import unreadable
from datadiet.store.home import Home
from python_udfs.errors import DietError

UNREAD_LINK = re.compile(r"FAILED_READ_FILE(?!\.FILE_NOT_EXIST).*?/_spill/(inputs_\d+/\d+)")


def explain(error: Exception) -> str:
    """The cause alone, without the stack traces of Java and of the executor's Python."""
    text = str(error) or repr(error)
    if ours := re.search(r"\bDietError: (.*)", text):
        return ours[1]
    if link := UNREAD_LINK.search(text):
        return unreadable((Home().spill / link[1]).resolve())
    if "SessionStateBuilder" in text and isinstance(error, CapturedException):
        causes = re.findall(r"^Caused by: [\w.]+: (.*)", error._stackTrace or "", re.MULTILINE)
        return f"Spark refused a setting. See DATADIET_SPARK_CONF. {' '.join(causes[:1])}".strip()
    if in_python := re.findall(r"^[\w.]+(?:Error|Exception|Invalid)\b.*", text, re.MULTILINE):
        return in_python[-1]
    return re.split(r"\n\s+at |\n\nJVM stacktrace|;\n|\n== SQL", text)[0].strip()


@contextmanager
def explained() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError) as error:
        raise DietError(explain(error)) from None
