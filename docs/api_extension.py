"""A Griffe extension for the API page. `@keywords` gives a function its arguments at run time."""

import inspect
import pkgutil
from typing import Any

import griffe


class Keywords(griffe.Extension):
    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        if not (
            func.docstring and any(".keywords" in one.callable_path for one in func.decorators)
        ):
            return
        made = pkgutil.resolve_name(func.path)
        func.docstring.value = inspect.getdoc(made) or ""
        func.parameters = griffe.Parameters(
            *(
                griffe.Parameter(
                    name,
                    kind=griffe.ParameterKind[one.kind.name.lower()],
                    default=None if one.default is one.empty else repr(one.default),
                )
                for name, one in inspect.signature(made).parameters.items()
            )
        )
