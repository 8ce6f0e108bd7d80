"""Render a template in `templates/` as one HTML file that needs no other."""

import base64
import mimetypes
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from robomem.core.files import write_text


def data_uri(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def write_page(path: Path, template: str, **values: Any) -> None:
    """Templates can inline media with `bytes | data_uri("image/png")` or `path | embed`."""
    environment = Environment(
        loader=PackageLoader("robomem.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(data_uri=data_uri, embed=_embed)
    # As globals, so that imported macros see them.
    environment.globals.update(version=version("robomem"), **values)
    write_text(path, environment.get_template(template).render())


def _embed(file: Path) -> str:
    return data_uri(file.read_bytes(), mimetypes.types_map[file.suffix])
