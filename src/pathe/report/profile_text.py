"""A profile in words, for the terminal and the page alike."""

import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

Summary = Mapping[str, Any]

_TWINS_SHOWN = 3
_FEW_TRIPLES = 10
"""A relation with fewer is too rare to learn."""
_FEW_HELD_OUT = 500
"""With fewer held-out triples, one standard error of an MRR is above about 0.01."""


def shown(label: str, widest: int = 160) -> str:
    """A label on one line, with whatever cannot be seen spelled out, and without its middle if it is very long."""
    if len(label) > widest:
        label = f"{label[: widest // 2]}…{label[-widest // 2 :]}"
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in label)


def percent(share: float) -> str:
    """Rounding never turns some into none or all."""
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def facts(found: Summary) -> dict[str, str]:
    """The headline figures, by title."""
    held_out = [f"{found[key]:,} {split}" for split in ("valid", "test") if found[key := f"num_triples_{split}"]]
    triples = _count(found["num_triples_train"], "training triple" if held_out else "triple")
    lines = {
        "Size": f"{_count(found['num_entities'], 'entity', 'entities')}, {_count(found['num_relations'], 'relation')}, "
        + triples
        + (f"; {' and '.join(held_out)} triples among these entities" if held_out else ""),
        "Degrees": f"median {found['degree_median']:,g}, mean {found['degree_mean']:,.1f}, largest "
        f"{found['degree_max']:,}; {percent(found['degree_share_le_2'])} of the entities have 2 or less",
        "Components": f"{found['num_components']:,}; the largest has {percent(found['lcc_fraction'])} of the entities",
        "Contexts": f"{percent(found['context_unique_fraction'])} of the entities have a unique relational context; "
        f"the most common is that of {_count(found['context_class_max'], 'entity', 'entities')}",
        "Ceiling": "unknown, for want of held-out triples among these entities",
        "Twins": "no inverse, symmetric or duplicate relations",
    }
    if found["held_out_triples"]:
        lines["Ceiling"] = (
            f"MRR {found['ceiling_mrr_realistic']:.3f} and Hits@10 {found['ceiling_hits10']:.3f} at best from contexts "
            f"alone, on {_held_out(found)}"
        )
    if kinds := [twin["kind"] for twin in found["twin_relations"]]:
        counts = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in sorted(set(kinds)))
        lines["Twins"] = f"{counts}; {percent(found['twin_share'])} of the triples are also stated by a twin relation"
    if "inference_num_entities" in found:
        ceiling = found["inference_ceiling_mrr_realistic"]
        lines["Inference"] = (
            f"{_count(found['inference_num_entities'], 'entity', 'entities')} ({found['entity_overlap']:,} also in "
            f"training), {_count(found['inference_num_triples'], 'triple')}, "
            f"{percent(found['inference_context_unique_fraction'])} unique contexts"
            + ("" if ceiling is None else f", ceiling MRR {ceiling:.3f}")
        )
    return lines


def _held_out(found: Summary) -> str:
    triples = _count(found["held_out_triples"], f"{found['held_out_split']} triple")
    return f"the {triples}" + ("" if found["held_out_given"] else " that training would hold out")


def advice(found: Summary) -> list[str]:
    """What a user should know before training, the most misleading first."""
    return [*_leaks(found), *_limits(found)] or ["None of the checks raised a concern."]


def _leaks(found: Summary) -> Iterator[str]:
    kinds, leaked = {twin["kind"] for twin in found["twin_relations"]}, found["held_out_twin_share"]
    if not found["held_out_given"] and kinds:
        yield (
            "Some facts are listed twice, so a random split would put test answers into training. "
            "Training keeps both directions, and other twins, on one side. "
            "'pathe split' writes that split for other tools."
        )
    if leaked is not None and leaked >= 0.01:
        mend = "drop the twins and split again" if found["held_out_given"] else "keep one of each pair of duplicates"
        yield (
            f"{percent(leaked)} of {_held_out(found)} can be read off a twin in training, which inflates any model's "
            f"score. Evaluate the other relations alone, with --relation, or {mend}."
        )
    elif leaked is not None and kinds and found["held_out_given"]:
        yield f"The twins do no harm in this split: they give away {percent(leaked)} of {_held_out(found)}."


def _limits(found: Summary) -> Iterator[str]:
    ceiling, relations = found["ceiling_mrr_realistic"], found["relation_counts"]
    if ceiling is not None and ceiling < 0.8:
        yield (
            f"Many answers look like their rivals: relational context alone cannot pass MRR {ceiling:.2f}. Keep the "
            "default bridge model, which tells such entities apart by the paths that lead to them."
        )
    if found["degree_share_le_2"] >= 0.3:
        yield (
            f"{percent(found['degree_share_le_2'])} of the entities have at most two facts, which is little to predict "
            "from. Read scores by the answer's degree, and add facts about these entities if you can."
        )
    if found["lcc_fraction"] < 0.9:
        yield (
            f"{percent(1 - found['lcc_fraction'])} of the entities lie outside the largest component, and no path "
            "crosses between components. Check whether one thing goes under several labels."
        )
    if len(relations) > 2 and relations[0]["share"] > 0.5:
        yield (
            f"'{shown(relations[0]['relation'])}' makes up {percent(relations[0]['share'])} of the triples, and will "
            "decide the overall score. If another relation matters more, train and evaluate with --relation."
        )
    if rare := [row["relation"] for row in relations if row["triples"] < _FEW_TRIPLES]:
        yield (
            f"Under {_FEW_TRIPLES} triples are too few to learn from, as in '{shown(rare[-1])}'"
            + (f" and {_count(len(rare) - 1, 'more relation')}" if len(rare) > 1 else "")
            + ". Merge any that is another spelling of a larger relation."
        )
    if 0 < found["held_out_triples"] < _FEW_HELD_OUT:
        yield f"Scores rest on {_held_out(found)}, so a small difference between two models may be chance."


def summary_text(found: Summary, width: int) -> str:
    """What `pathe profile` prints."""

    def wrapped(lead: str, text: str) -> str:
        indents: dict[str, Any] = {"initial_indent": lead, "subsequent_indent": " " * len(lead)}
        return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False, **indents)

    lines, twins = [shown(found["graph"])], found["twin_relations"]
    for title, text in facts(found).items():
        lines.append(wrapped(f"  {title:<12}", text))
        if title == "Twins":
            lines += [wrapped(" " * 14 + "- ", _twin_text(twin)) for twin in twins[:_TWINS_SHOWN]]
            lines += [" " * 14 + f"and {len(twins) - _TWINS_SHOWN:,} more; see --report"] * (len(twins) > _TWINS_SHOWN)
    return "\n".join([*lines, "", "Advice", *(wrapped("  - ", text) for text in found["advice"])])


def _twin_text(twin: Summary) -> str:
    link = {"symmetric": "is symmetric", "inverse": "is the inverse of", "duplicate": "duplicates"}[twin["kind"]]
    other = "" if twin["kind"] == "symmetric" else f" '{shown(twin['twin'])}'"
    return f"'{shown(twin['relation'])}' {link}{other} in {percent(twin['share'])} of its triples"
