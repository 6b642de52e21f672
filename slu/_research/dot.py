"""Writing Graphviz's DOT language."""

from collections.abc import Iterable

from slu._research.referents import Referent, intent_of, is_intent, value_of


def node(name: str, label: str, **attributes: str) -> str:
    return f"{_quoted(name)} [{_attributes({'label': label} | attributes)}];"


def edge(source: str, target: str, **attributes: str) -> str:
    return f"{_quoted(source)} -> {_quoted(target)} [{_attributes(attributes)}];"


def cluster(label: str, statements: Iterable[str]) -> list[str]:
    return [
        f"subgraph {_quoted('cluster ' + label)} {{",
        f'label={_quoted(label)}; color="gray";',
        *statements,
        "}",
    ]


def digraph(statements: Iterable[str]) -> str:
    style = [
        'rankdir="LR"; fontname="Helvetica";',
        'node [fontname="Helvetica"]; edge [fontname="Helvetica"];',
    ]
    return "\n".join(["digraph learner {", *style, *statements, "}", ""])


def referent_label(referent: Referent) -> str:
    return intent_of(referent) if is_intent(referent) else str(value_of(referent))


def _attributes(attributes: dict[str, str]) -> str:
    return ", ".join(f"{name}={_quoted(value)}" for name, value in attributes.items())


def _quoted(text: str) -> str:
    """Graphviz reads backslashes and HTML entities inside quotes, so both are escaped."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;").replace("\n", "\\n")
    return f'"{escaped}"'
