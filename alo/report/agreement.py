"""Who differs from whom, in one line."""

from alo.arms import TWINS
from alo.inference.comparison import Column, Comparison
from alo.naming import METHODS, arm_of, name
from alo.report import labels
from alo.report.probes.parts import quoted
from alo.report.wording import capitalised, listed


def is_two_by_two(comparison: Comparison) -> bool:
    """Plain twins above debiased ones, each with the baseline first."""
    arms = [arm_of(column.manifest) for column in comparison.columns]
    titles = [column.title for column in comparison.columns]
    methods = [column.manifest.get("method") for column in comparison.columns]
    return (
        arms == [*TWINS] * 2 and titles[::2] == titles[1::2] and methods[0] == "plain" != methods[2]
    )


def method_name(column: Column) -> str:
    return name(METHODS, column.manifest.get("method") or "")


def budget_note(comparison: Comparison) -> str:
    return labels.unequal_budgets([column.manifest for column in comparison.columns])


def agreement(comparison: Comparison) -> str:
    columns = comparison.columns
    said = [quoted(column.result["answers"][0]["text"]) for column in columns]
    whole = [column.result["answers"][0]["text"] for column in columns]
    if len(set(whole)) == 1:
        everyone = {1: "It answers", 2: "Both answer", 3: "All three answer"}
        return f"{everyone.get(len(whole), 'All four answer')} {said[0]}."
    if is_two_by_two(comparison) and whole[::2] == whole[1::2] and not budget_note(comparison):
        return (
            f"Debiasing changes the answer, and ALO does not: the plain twins say {said[0]}, "
            f"and the {method_name(columns[2])} twins {said[2]}."
        )
    sides: dict[str, list[str]] = {}
    for number, text in enumerate(whole):
        sides.setdefault(text, []).append(_who(comparison, number))
    clauses = [
        f"{listed(who)} say{'s' * (len(who) == 1)} {quoted(text)}" for text, who in sides.items()
    ]
    return capitalised("; ".join(clauses)) + "."


def _who(comparison: Comparison, number: int) -> str:
    column = comparison.columns[number]
    with_alo = bool(column.manifest.get("alo"))
    if is_two_by_two(comparison):
        return method_name(column) + " with ALO" * with_alo
    if len({one.title for one in comparison.columns}) == 1 and len(comparison.columns) == 2:
        return "the ALO twin" if with_alo else f"the {labels.arm(column.manifest).lower()}"
    return f"the {('first', 'second', 'third', 'fourth')[min(number, 3)]}"
