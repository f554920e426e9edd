"""Jinja for the report and the live page. Whatever goes into a template is escaped."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from learnsim_analysis.plots import style
from learnsim_analysis.text import wording

_JINJA = Environment(
    loader=PackageLoader("learnsim_analysis", "."),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_JINJA.filters.update(number=wording.number, counted=wording.counted, because=wording.because)
_JINJA.policies["json.dumps_kwargs"] = {}  # unsorted: Bokeh defines each model before it refers to it
_JINJA.globals["style"] = style


def render(template: str, **values: Any) -> str:
    return _JINJA.get_template(template).render(values)
