"""Prints the facts of the importable omabox's Python API, as JSON: python_surface.py python|actions [--record]

With --record it prints what a release promises, and may look inside that release. Without, it uses only public
names, and prints all that could keep such a promise.
"""

import importlib
import inspect
import json
import sys
from inspect import Parameter

import msgspec

import omabox
import omabox.guard

RECORDING = "--record" in sys.argv
ACTION_MODULES = [
    *("browser", "commands", "desktop", "input", "network", "people"),
    *("recording", "screen", "services", "transfers", "widgets", "windows"),
]


def parameters_of(function):
    parameters = list(inspect.signature(function).parameters.values())
    if not (inspect.isclass(function) and issubclass(function, msgspec.Struct)):
        return parameters
    # A struct's signature has a placeholder for each default that a factory makes.
    factories = {field.name: field.default_factory for field in msgspec.structs.fields(function)}
    return [
        each.replace(default=factories[each.name]()) if callable(factories.get(each.name)) else each
        for each in parameters
    ]


def facts_of_method(method):
    parameters = parameters_of(method)
    if [each.kind for each in parameters] != [Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD]:
        return list(facts_of_parameters(parameters))
    if not RECORDING:
        # Its signature tells nothing. python_calls.py shows whether it still takes its arguments.
        return ["takes any arguments"]
    # In the release, such a method hands its arguments to the action in its closure.
    action = inspect.getclosurevars(method).nonlocals["action"]
    return list(facts_of_parameters(parameters_of(action)))


def describe_default(value):
    if isinstance(value, list | tuple | dict) and not value:
        return "empty"
    if isinstance(value, float) and value.is_integer():
        return repr(int(value))
    return repr(value)


def facts_of_parameters(parameters):
    for position, parameter in enumerate(parameters):
        name = parameter.name
        if parameter.kind is Parameter.VAR_KEYWORD:
            yield "takes any keyword"
            continue
        if parameter.kind is Parameter.VAR_POSITIONAL:
            yield f"* at {position}"
            continue
        if parameter.kind is not Parameter.POSITIONAL_ONLY:
            yield name
        if parameter.kind is not Parameter.KEYWORD_ONLY:
            yield f"{name} at {position}"
        if parameter.default is Parameter.empty:
            yield f"requires {name}"
        elif not callable(parameter.default):
            yield f"{name} = {describe_default(parameter.default)}"


def keywords_behind_options(box):
    """Return the keywords that each `**options` stands for, which no signature shows."""
    from omabox.box.spec import Options

    from omabox.actions import browser, screen

    def keywords(function, *supplied):
        passed_on = [each for each in parameters_of(function) if each.name not in supplied]
        return list(facts_of_parameters(each.replace(kind=Parameter.KEYWORD_ONLY) for each in passed_on))

    return {
        "Box.up": list(Options.__annotations__),
        "Box.throwaway": list(Options.__annotations__),
        "Box.peek": ["screen", "screen = 0", "workspace", "focus", "focus = False"],
        "Box.type": keywords(box.keys, "steps"),
        "Box.shot_changed": keywords(screen.Shot, "changed"),
        "Box.browser.text": keywords(browser.BrowserText, "target"),
        "Box.browser.eval": keywords(browser.BrowserEval, "script"),
        "Box.browser.shot": keywords(browser.BrowserShot, "target"),
        "Box.browser.upload": keywords(browser.BrowserUpload, "target", "files"),
    }


def facts_of_name(thing):
    if inspect.isfunction(thing):
        return list(facts_of_parameters(parameters_of(thing)))
    if inspect.isclass(thing) and issubclass(thing, Exception):
        bases = [base.__name__ for base in thing.__mro__[1:] if base.__name__ in omabox.__all__]
        return [f"exit_code = {thing.exit_code}", *(f"is a kind of {base}" for base in bases)]
    return []


def python_api():
    surface = {}
    for module in (omabox, omabox.guard):
        surface |= {f"{module.__name__}.{name}": facts_of_name(getattr(module, name)) for name in module.__all__}
    with omabox.Box.throwaway(size="640x480") as box:
        owners = {
            "Box": box,
            "Box.browser": box.browser,
            "Box.widget": box.widget,
            "Box.computer()": box.computer(),
            "Box.run()": box.run(["true"]),
            "Box.shot()": box.shot(),
        }
        for label, owner in owners.items():
            for name in dir(type(owner) if RECORDING else owner):
                if name.startswith("_"):
                    continue
                member = getattr(owner, name)
                surface[f"{label}.{name}"] = facts_of_method(member) if callable(member) else []
        for method, facts in surface.items():
            if RECORDING and "takes any keyword" in facts:
                facts.remove("takes any keyword")
                facts += keywords_behind_options(box)[method]
    return surface


def is_public_action(kind, module):
    if kind.__module__ != module.__name__ or not hasattr(kind, "action_name"):
        return False
    return not (kind.internal or vars(kind).get("abstract"))


def actions():
    surface = {}
    for module_name in ACTION_MODULES:
        module = importlib.import_module(f"omabox.actions.{module_name}")
        for name, kind in vars(module).items():
            is_struct = inspect.isclass(kind) and issubclass(kind, msgspec.Struct)
            if is_struct and (not RECORDING or is_public_action(kind, module)):
                surface[f"{module_name}.{name}"] = list(facts_of_parameters(parameters_of(kind)))
    return surface


if __name__ == "__main__":
    print(json.dumps({"python": python_api, "actions": actions}[sys.argv[1]]()))
