"""Python values as Lua source, with strings escaped so that they cannot be read as code."""


def literal(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, str):
        plain = range(0x20, 0x7F)
        escaped = (chr(b) if b in plain and b not in b'"\\' else f"\\{b:03d}" for b in value.encode())
        return f'"{"".join(escaped)}"'
    if isinstance(value, dict):
        return "{" + ", ".join(f"[{literal(key)}] = {literal(item)}" for key, item in value.items()) + "}"
    raise TypeError(f"no Lua form for {value!r}")


def call(function: str, *arguments: object) -> str:
    return f"{function}({', '.join(map(literal, arguments))})"
