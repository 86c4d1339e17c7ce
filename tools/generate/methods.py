"""The Python methods of the actions, and the options of `Box.up`, as code that people and type checkers can read."""

import inspect
import textwrap
from collections import defaultdict
from types import NoneType
from typing import Any, Literal, get_args, get_origin, get_type_hints

from omabox.actions.base import Action, Handwritten, result_type
from omabox.actions.fields import Field, alternatives, fields_of
from omabox.box.options import spec
from tools.generate import NOTICE
from tools.generate.indexes import actions, module_of

FOLDER = "omabox/api/methods"
WIDTH = 120
# ruff removes those that a module does not use.
IMPORTS = [
    "import os",
    "from collections.abc import Iterable, Mapping, Sequence",
    "from typing import Any, Literal, TypedDict",
    "from omabox.actions.values import Region",
    "from omabox.api import results",
    "from omabox.api.core import BoxCore, Part",
]


class Module:
    """The source of one module, and the imports that it needs."""

    def __init__(self, summary: str) -> None:
        self.summary, self.imports, self.lines = summary, set(IMPORTS), list[str]()

    def source(self) -> str:
        return "\n".join([f'"""{self.summary} {NOTICE}"""\n', *sorted(self.imports), *self.lines, ""])

    def name_of(self, kind: Any) -> str:
        """Return how code writes a type."""
        choices = alternatives(kind)
        if len(choices) > 1:
            return " | ".join(map(self.name_of, choices))
        kind, origin = choices[0], get_origin(choices[0])
        if origin is Literal:
            return f"Literal[{', '.join(map(repr, get_args(kind)))}]"
        if origin:
            return f"{origin.__name__}[{', '.join(map(self.name_of, get_args(kind)))}]"
        if kind.__module__.startswith("omabox."):
            self.imports.add(f"from {kind.__module__} import {kind.__name__}")
        return "None" if kind is NoneType else str(kind.__name__)

    def parameter(self, field: Field) -> str:
        """Return a field as a parameter, with the looser forms that `Field.accept` takes."""
        container = get_origin(field.plain_type)
        if field.conversion.python_type:
            kind = field.conversion.python_type
        elif container in (list, dict):
            items = ", ".join(map(self.name_of, get_args(field.plain_type)))
            kind = f"Sequence[{items}]" if container is list else f"Mapping[{items}]"
        else:
            choices = [self.name_of(each) for each in alternatives(field.annotation) if each is not NoneType]
            kind = "bytes | str" if field.plain_type is bytes else " | ".join(choices)
        default = None if field.default in ([], {}) else field.default
        if field.allows_none or (default is None and not field.required):
            kind += " | None"
        return f"{field.name}: {kind}" if field.required else f"{field.name}: {kind} = {default!r}"


def _docstring(action: type[Action[Any]]) -> list[str]:
    summary = " ".join((inspect.getdoc(action) or "").split())
    paragraphs = [f'"""{summary}', "", *(f"{field.name}: {field.help}" for field in fields_of(action))]
    if not fields_of(action):
        paragraphs = [f'"""{summary}"""']
    indent = " " * 8
    lines = [
        textwrap.fill(text, WIDTH, initial_indent=indent, subsequent_indent=indent + "    ") for text in paragraphs
    ]
    return [*lines, f'{indent}"""'] if fields_of(action) else lines


def _add_method(module: Module, action: type[Action[Any]]) -> None:
    from omabox.api import results

    signature = inspect.signature(action).parameters
    parameters = ["self"]
    for field in fields_of(action):
        if signature[field.name].kind is inspect.Parameter.KEYWORD_ONLY and "*" not in parameters:
            parameters.append("*")
        parameters.append(module.parameter(field))
    returned, call = result_type(action), f"self._perform({module.name_of(action)}, locals())"
    for name, function in inspect.getmembers(results, inspect.isfunction):
        types = get_type_hints(function)
        if types.get("result") is returned:
            returned, call = types["return"], f"results.{name}({call}, self.notify)"
    name = action.names.python.rpartition(".")[2]
    module.lines += [
        f"\n    def {name}({', '.join(parameters)}) -> {module.name_of(returned)}:",
        *_docstring(action),
        f"        return {call}",
    ]


def _options() -> Module:
    module = Module("The options of `Box.up`.")
    module.lines += [
        "class Options(TypedDict, total=False):",
        '    """As `omabox up` takes them. None, or an empty list, leaves the choice to the settings."""\n',
    ]
    for name, option in spec.options().items():
        module.lines += [f"    # {spec.option_fields()[name].help}", f"    {name}: {option.python_type} | None"]
    return module


def modules() -> dict[str, str]:
    by_module: dict[str, list[type[Action[Any]]]] = defaultdict(list)
    for action in actions():
        if action.names.python and not isinstance(action.names.python, Handwritten):
            by_module[module_of(action)].append(action)
    written = {"options": _options(), "box": Module("All of a box's generated methods.")}
    mixins = []
    for name, declared in by_module.items():
        # The actions of one module are methods of the box itself, or all of one part such as `box.browser`.
        is_part, class_name = "." in declared[0].names.python, f"{name.title().replace('_', '')}Methods"
        written[name] = module = Module(f"The methods for `omabox.actions.{name}`.")
        module.lines.append(f"class {class_name}({'Part' if is_part else 'BoxCore'}):")
        for action in declared:
            _add_method(module, action)
        if not is_part:
            written["box"].imports.add(f"from omabox.api.methods.{name} import {class_name}")
            mixins.append(class_name)
    written["box"].lines.append(f"class DeclaredMethods({', '.join(mixins)}):\n    pass")
    return {f"{FOLDER}/{name}.py": module.source() for name, module in written.items()}
