"""The templates that the report and the published site share."""

import re
from typing import Any

import jinja2
from markupsafe import Markup, escape

from datadiet.report import charts, days, labels, words


def with_code(text: str) -> Markup:
    """A description from a model's YAML, with its backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters |= {
    function.__name__: function
    for function in (
        words.number,
        words.percent,
        words.counted,
        words.size,
        days.name_gaps,
        with_code,
    )
}
TEMPLATES.filters["at"] = "{:.2f}%".format
TEMPLATES.globals |= {"charts": charts, "labels": labels, "words": words}


def render(template: str, **values: Any) -> str:
    return TEMPLATES.get_template(template).render(values)
