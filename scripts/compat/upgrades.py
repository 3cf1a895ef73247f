"""Says whether the changelog allows a listed fact to stop holding."""

import re

# The name by which a user knows what a fact is about: the first of these that matches.
SUBJECTS = [
    r"\S+ exports (\w+)",
    r"retick (?:\w+ )?(--[\w-]+)",
    r"\S+ (?:GET|POST) (\S+)",
    r"header (\S+)",
    r"(?:function|hook|struct|type|constant|metric) (?:\w+:(?=\w))?((?:quat\.)?\w+)",
    r"report\.(?:\S+\.)?(\w+)$",
    r"(?:\w+\.)?(\w+)",
]


def steps_of(changelog: str, version: str) -> str:
    """The text under that release's "Upgrading"."""
    release = re.search(rf"(?ms)^## {re.escape(version)}\n(.*?)(?=^## |\Z)", changelog)
    steps = release and re.search(r"(?ms)^### Upgrading\n(.*?)(?=^### |\Z)", release[1])
    return steps[1] if steps else ""


def subject_of(fact: str) -> str:
    return next(found[1] for pattern in SUBJECTS if (found := re.match(pattern, fact)))


def is_of_stored_file(fact: str) -> bool:
    return fact.startswith(("project.toml ", "scene.toml "))


def objection(fact: str, steps: str) -> str | None:
    """Why a program that relies on the fact may not be broken, or None when an upgrade step covers it."""
    if is_of_stored_file(fact):
        return "stored files must always open"
    subject = subject_of(fact)
    if any(re.search(rf"(?<![\w-]){re.escape(subject)}(?![\w-])", code) for code in re.findall(r"`([^`]+)`", steps)):
        return None
    return f"no upgrade step names `{subject}`"
