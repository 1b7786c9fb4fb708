"""Large schemas of the shapes that tempt a command into quadratic time."""

from collections.abc import Callable

Schema = dict[str, object]
NUMBER: Schema = {"type": "integer"}


def record(properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def leaf(is_changed: bool) -> Schema:
    return NUMBER | {"maximum": 6 if is_changed else 5}


def enum(size: int, is_changed: bool) -> Schema:
    return record({"a": {"enum": [f"value_{n}" for n in range(size + is_changed)]}})


def constants(size: int, is_changed: bool) -> Schema:
    branches = [{"const": f"value_{n}"} for n in range(size + is_changed)]
    return record({"a": {"oneOf": branches}})


def properties(size: int, is_changed: bool) -> Schema:
    fields: Schema = {f"field_{n}": NUMBER for n in range(size)}
    return record(fields | {"a": leaf(is_changed)}) | {"additionalProperties": False}


def conjunction(size: int, is_changed: bool) -> Schema:
    parts = [record({f"field_{n}": NUMBER}) for n in range(size)]
    return record({"a": {"allOf": [*parts, record({"a": leaf(is_changed)})]}})


def chain(size: int, is_changed: bool) -> Schema:
    links: Schema = {
        f"d{n}": {"anyOf": [{"const": f"value_{n}"}, reference(f"d{n + 1}")]}
        for n in range(size)
    }
    links[f"d{size}"] = leaf(is_changed)
    return record({"a": reference("d0")}) | {"$defs": links}


def doubling(size: int, is_changed: bool) -> Schema:
    links: Schema = {
        f"d{n}": {"allOf": [reference(f"d{n + 1}")] * 2} for n in range(size)
    }
    links[f"d{size}"] = leaf(is_changed)
    return record({"a": reference("d0")}) | {"$defs": links}


def expression(size: int, is_changed: bool) -> Schema:
    kinds: Schema = {
        f"k{n}": record(
            {"op": {"const": n}, "left": reference("e"), "right": reference("e")}
        )
        for n in range(size)
    }
    kinds["leaf"] = record({"op": {"const": -1}, "a": leaf(is_changed)})
    union: Schema = {"oneOf": [reference(name) for name in kinds]}
    return record({"a": reference("e")}) | {"$defs": kinds | {"e": union}}


# Each with its larger size. The changed schema takes a little more.
SHAPES: dict[str, tuple[Callable[[int, bool], Schema], int]] = {
    "An enum of 30,000": (enum, 30_000),
    "A `oneOf` of 5,000 constants": (constants, 5000),
    "15,000 properties": (properties, 15_000),
    "An `allOf` of 2,000": (conjunction, 2000),
    "A chain of 900 unions": (chain, 900),
    "300 doubling `allOf`s": (doubling, 300),
    "A recursive union of 300 kinds": (expression, 300),
}
