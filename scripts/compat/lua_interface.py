"""The facts of the Lua interface, and of the keys of a scene's entities, from the definitions file.

tests/lua/test_definitions.c holds that file's functions and hooks equal to those that a script really gets."""

import re
from collections.abc import Iterator


def leading_type(text: str) -> str:
    """An annotation's type, without the words that describe it."""
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "({[<") - (character in ")}]>")
        if character == " " and depth == 0 and text[at - 1] not in ":,":
            return text[:at]
    return text


class Definitions:
    def __init__(self, text: str) -> None:
        self.blocks = text.split("\n\n")
        self.aliases = {name: leading_type(rest) for name, rest in re.findall(r"(?m)^---@alias (\w+) (.*)", text)}
        self.classes = {name: {field: leading_type(rest) for field, rest in re.findall(r"@field (\w+)\?? (.*)", body)}
                        for name, body in re.findall(r"(?m)^---@class (\w+).*\n((?:---.*\n)*)", text)}
        for name, parent in re.findall(r"(?m)^---@class (\w+): (\w+)", text):
            self.classes[name] = self.classes[parent] | self.classes[name]

    def expand(self, kind: str) -> str:
        return re.sub(r"\w+", lambda word: self.expand(self.aliases[word[0]]) if word[0] in self.aliases else word[0],
                      kind)

    def describe(self, path: str, kind: str, within: frozenset[str] = frozenset()) -> Iterator[str]:
        """A value, the strings that it may be and the keys that it may have. The names of types are not promised."""
        kind = self.expand(kind)
        yield path
        yield from (f"{path} = {choice}" for choice in re.findall(r'"[^"]*"', kind))
        for table in re.findall(r"\{.*\}", re.sub(r"fun\(.*?\)", "", kind)):
            yield from (f"{path}.{key}" for key in re.findall(r"(\w+)\??:", table))
        # Every vector has its axes, which would only bury the rest. A class that holds itself is listed once.
        for name in set(re.findall(r"\w+", kind)) & set(self.classes) - {"Vec2", "Vec3", "Quat"} - within:
            for field, inner in self.classes[name].items():
                yield from self.describe(f"{path}.{field}", inner, within | {name})

    def signature(self, path: str, parameters: list[str], results: list[str]) -> Iterator[str]:
        yield path
        for word, kinds in (("argument", parameters), ("result", results)):
            for number, kind in enumerate(kinds, 1):
                # The scene's list has an entity's keys.
                yield from self.describe(f"{path} {word} {number}", kind.replace("EntityKeys", "table"))

    def script_facts(self) -> set[str]:
        facts: set[str] = set()
        for block in self.blocks:
            if function := re.search(r"(?m)^function ([\w.:]+)\(", block):
                facts.update(self.signature(f"function {function[1]}",
                                            list(map(leading_type, re.findall(r"@param \S+ (.*)", block))),
                                            list(map(leading_type, re.findall(r"@return (.*)", block)))))
            elif hook := re.search(r"(?m)^---@type \(?fun\((.*?)\)(?:: (.*))?.*\n(on_\w+) = nil", block):
                parameters = re.split(r"(?:^|, )\w+\??: (?![^{]*\})", hook[1])[1:]
                facts.update(self.signature(f"hook {hook[3]}", parameters, [hook[2]] if hook[2] else []))
        return facts

    def scene_facts(self) -> set[str]:
        return set(self.describe("scene.toml entity", "EntityKeys"))
