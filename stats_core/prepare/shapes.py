"""Recognising the layout of one table, and the steps that turn it into a row for each observation."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeAlias

import numpy as np
import pandas as pd

from stats_core.columns import (
    SPREAD_WORDS,
    Kind,
    columns_of,
    has_words,
    is_row_number,
    kind,
    name_words,
    numeric_columns,
)
from stats_core.prepare import signs
from stats_core.prepare.combining import MOST_PARTS
from stats_core.prepare.defining import Define, Drop
from stats_core.prepare.reshaping import (
    PLAIN_NUMBER,
    SPREAD,
    ExpandLists,
    SideBySide,
    SplitSpread,
    Transpose,
    Unpivot,
)
from stats_core.prepare.roles import Topic
from stats_core.prepare.step import NUMBER, Step, unused_name
from stats_core.roles import (
    as_text,
    baseline,
    group_columns,
    id_columns,
    is_period,
    is_total,
    probe_of,
)
from stats_core.roles.baseline import CONTROL_WORDS
from stats_core.roles.groups import MOST_GROUPS, are_groups, is_control, is_variant

_FEW_ROWS = 200
_PEOPLE = name_words("users visitors sessions participants recipients sent n size impressions views traffic")
_WHEN = (*signs.WHEN, *name_words("id first last"))
_TIMING = name_words("latency duration elapsed time rt rtt response ms us ns s sec seconds millis trễ")
_NO_SYSTEM = (
    *name_words("mean avg average median min max count total p50 p75 p90 p95 p99 size bytes status code rps"),
    *name_words("ttfb connect dns tls wait queue db server client start end request response upstream"),
    *SPREAD_WORDS,
)
_LIST = re.compile(rf"\s*(array\()?[\[(][\[\s]*(np\.\w+\()?{NUMBER}.*[\])]\s*", re.DOTALL)
Steps: TypeAlias = Callable[[Sequence[str]], list[Step]]


class Fit(IntEnum):
    """A layout that is possible is only offered. One that is likely is asked about."""

    POSSIBLE = 0
    LIKELY = 1
    CERTAIN = 2


@dataclass(frozen=True)
class Shape:
    """`steps` takes the `columns`, for which the user may choose others from `among`."""

    fit: Fit
    steps: Steps
    columns: Sequence[str] = ()
    among: Sequence[str] = ()


def shapes(frame: pd.DataFrame, topic: Topic) -> dict[str, Shape]:
    """The layouts that a table could have, by their codes in the role `reshape`."""
    if len(frame.columns) > MOST_PARTS:
        return {}
    if topic == "ab":
        side_by_side = _repeated_headings(frame) or _headings_with_groups(frame)
        found = {"side_by_side": side_by_side, **_group_layouts(frame), "filled": _filled(frame)}
    elif topic == "latency":
        from stats_core.latency.reported import is_of_a_tool

        if is_of_a_tool(frame):
            return {}
        found = {
            "side_by_side": _repeated_headings(frame),
            "lists": _lists(frame),
            "unpivot": _systems(frame),
        }
    else:
        found = {"lists": _lists(frame, numbered=True), "spreads": _spreads(frame)}
    return {code: shape for code, shape in found.items() if shape}


def _fit(*, certain: object, likely: object = False) -> Fit:
    return Fit.CERTAIN if certain else Fit.LIKELY if likely else Fit.POSSIBLE


def _fixed(fit: Fit, steps: list[Step]) -> Shape:
    return Shape(fit, lambda _: steps)


def _repeated_headings(frame: pd.DataFrame) -> Shape | None:
    """The reader tells the second "user" from the first as "user (2)"."""
    first = [name for name in frame.columns if f"{name} (2)" in frame]
    blocks = [first]
    while first and all(f"{name} ({len(blocks) + 1})" in frame for name in first):
        blocks.append([f"{name} ({len(blocks) + 1})" for name in first])
    if not first:
        return None
    stacked = pd.concat([probe_of(frame)[block].set_axis(first, axis=1) for block in blocks])
    labels = () if group_columns(stacked) else tuple(str(at + 1) for at in range(len(blocks)))
    step = SideBySide(tuple(map(tuple, blocks)), labels, unused_name("group", frame.columns))
    whole = len(frame.columns) - len(first) * len(blocks) <= 1
    return _fixed(_fit(certain=whole and len(first) > 1, likely=whole), [step])


def _headings_with_groups(frame: pd.DataFrame) -> Shape | None:
    """Headings such as "control_users" and "test_users", or "mean_c" and "mean_t"."""
    split: dict[tuple[bool, str], dict[str, str]] = defaultdict(dict)
    for name in frame.columns:
        words = name_words(name)
        for at in range(1, len(words)):
            head, tail = " ".join(words[:at]), " ".join(words[at:])
            split[True, head][tail] = split[False, tail][head] = name
    anchors = [key for key in split if is_control(key[1]) or key[1] == "c"]
    for side, control in sorted(anchors, key=lambda key: (-len(split[key]), -len(key[1]))):
        blocks = _like_blocks({label: each for (at, label), each in split.items() if at == side}, control)
        stems = [stem for stem in split[side, control] if all(stem in each for each in blocks.values())]
        columns = tuple(tuple(each[stem] for stem in stems) for each in blocks.values())
        used = [name for block in columns for name in block]
        if min(len(blocks), len(stems)) < 2 or not set(used) & set(numeric_columns(frame, yes_no=True)):
            continue
        rest = frame.drop(columns=used)
        labels = ("control", "treatment") if control == "c" else tuple(blocks)
        into = tuple(unused_name(stem, rest.columns) for stem in stems)
        steps = _without_counters(
            rest, SideBySide(columns, labels, unused_name("variant", [*rest, *into]), into)
        )
        plain = has_words(labels[0], *CONTROL_WORDS)
        return _fixed(_fit(certain=plain or not group_columns(rest)), steps)
    return None


def _like_blocks(blocks: Mapping[str, dict[str, str]], control: str) -> dict[str, dict[str, str]]:
    """The control's columns by their stems, and those of each variant that has most of the same."""
    own = blocks[control]

    def alike(label: str) -> bool:
        shared = len(own.keys() & blocks[label].keys())
        if control == "c":
            return label == "t" and shared > 0
        named = is_variant(label) and 2 * shared >= len(own)
        unnamed = shared == len(own) > 1 and has_words(control, *CONTROL_WORDS)
        return (named or unnamed) and not (is_total(label) or has_words(label, "diff", "difference", "lift"))

    return {control: own} | {
        label: each for label, each in blocks.items() if label != control and alike(label)
    }


def _columns_of_groups(frame: pd.DataFrame) -> tuple[list[str], Fit]:
    """The columns that are each one group of an experiment."""
    ids = id_columns(frame)
    numbers = [name for name in numeric_columns(frame, yes_no=True) if name not in ids]
    numbers = [name for name in numbers if not (is_total(name) or is_period(name))]
    named = [name for name in numbers if is_control(name) != is_variant(name)]
    if len(named) > 1 and are_groups(named):
        rows = probe_of(frame)[named].astype(float)
        indicators = rows.isin([0, 1]).all(axis=None) and (rows.sum(axis=1) == 1).all()
        others = group_columns(frame.drop(columns=named))
        return named, _fit(certain=not (indicators or others))
    # Columns that are not named like groups must at least look like one thing measured several times.
    values = [name for name in numbers if not signs.is_yes_no(frame[name])]
    rows = probe_of(frame)
    unlabelled = len(frame) == 2 or not any(2 <= rows[name].nunique() < 10 for name in frame.columns)
    middles = rows[values].astype(float).median()
    described = any(signs.is_outcome(name) or has_words(name, *_PEOPLE) for name in values)
    alike = 1 < len(values) <= MOST_GROUPS and middles.max() <= 3 * middles.min() and not described
    return values, _fit(certain=False, likely=alike and unlabelled and not group_columns(frame))


def _layout_of_groups(frame: pd.DataFrame, columns: Sequence[str]) -> dict[str, Fit]:
    """What the rows are, beside a column for each group: outcomes, metrics or observations."""
    rest = frame[[name for name in frame.columns if name not in columns and not is_total(name)]]
    rest = rest.drop(columns=[name for name in rest if is_row_number(rest[name])])
    if len(frame) > _FEW_ROWS or rest.empty or rest.duplicated().any():
        return {"unpivot": Fit.CERTAIN}
    values = frame[list(columns)].to_numpy(float, na_value=0)
    counts = (values % 1 == 0).all() and values.min() >= 0 and values.max() > 1
    if counts and any(signs.is_yes_no(rest[name]) for name in rest):
        return {"cross_table": Fit.CERTAIN}
    first = rest.iloc[:, 0]
    if kind(first) is Kind.TIME or is_period(first.name) or id_columns(rest):
        return {"unpivot": Fit.CERTAIN}
    if kind(first) is Kind.TEXT and first.is_unique:
        if any(has_words(label, *_PEOPLE, "not", "no", "non") for label in first):
            return {"transpose": Fit.CERTAIN}
        return dict.fromkeys(["transpose", "unpivot", *["cross_table"] * bool(counts)], Fit.LIKELY)
    return dict.fromkeys(["cross_table", "unpivot"], Fit.LIKELY) if counts else {"unpivot": Fit.CERTAIN}


def _group_layouts(frame: pd.DataFrame) -> dict[str, Shape | None]:
    """The ways to read a column for each group."""
    (columns, fit), among = _columns_of_groups(frame), numeric_columns(frame, yes_no=True)
    fits = _layout_of_groups(frame, columns) if fit and len(columns) > 1 else {}
    metric, label = " ".join(_shared_words(columns)), next(iter(columns_of(frame, Kind.TEXT)), None)
    short = len(frame) <= _FEW_ROWS
    heads_rows = label if short and label and frame[label].is_unique else None
    steps = {
        "transpose": _transposing(frame, heads_rows) if heads_rows else None,
        "cross_table": _unpivoting(frame, "group", "users") if short else None,
        "unpivot": _unpivoting(frame, "group", metric if signs.is_outcome(metric) else "value"),
    }
    found: dict[str, Shape | None] = {
        code: Shape(min(fit, fits.get(code, Fit.POSSIBLE)), each, columns, among)
        if each and among[1:]
        else None
        for code, each in steps.items()
    }
    dashboard = heads_rows and _dashboard(frame, heads_rows)
    return found | {"transpose": dashboard} if dashboard else found


def _unpivoting(frame: pd.DataFrame, name: str, value: str) -> Steps:
    def steps(columns: Sequence[str]) -> list[Step]:
        rest = frame.drop(columns=list(columns))
        return _without_counters(
            rest, Unpivot(tuple(columns), unused_name(name, rest.columns), unused_name(value, rest.columns))
        )

    return steps


def _without_counters(rest: pd.DataFrame, step: Step) -> list[Step]:
    """A row's number would pass for a user who is in every group, and its total for a metric."""
    idle = [name for name in rest.columns if is_row_number(rest[name]) or is_total(name)]
    return [Drop(tuple(idle)), step] if idle else [step]


def _systems(frame: pd.DataFrame) -> Shape | None:
    """A column of timings for each system."""
    among, rows = numeric_columns(frame), probe_of(frame)
    columns = [name for name in signs.measures(frame) if name in among and not _counts_up(frame[name])]
    if len(columns) < 2:
        return None
    shared = _shared_words(columns)
    own = [" ".join(word for word in name_words(name) if word not in shared) for name in columns]
    middles = rows[columns].median()
    alike = (rows[columns].min() >= 0).all() and 0 < middles.max() <= 50 * middles.min()
    systems = alike and not any(has_words(name, *_TIMING, *_NO_SYSTEM) or not name for name in own)
    unit = next((word for word in shared if word in ("ms", "us", "ns", "s", "sec", "seconds")), "")
    steps = _unpivoting(frame, "system", f"duration {unit}".strip())
    timed = has_words(" ".join(shared), *_TIMING)
    likely = systems and (timed if shared else not columns_of(frame, Kind.TEXT))
    return Shape(_fit(certain=systems and baseline(own).settled, likely=likely), steps, columns, among)


def _shared_words(names: Sequence[str]) -> list[str]:
    words = [name_words(name) for name in names] or [()]
    return [word for word in words[0] if all(word in each for each in words)]


def _transposing(frame: pd.DataFrame, label: str) -> Steps:
    def steps(columns: Sequence[str]) -> list[Step]:
        rows = tuple(map(as_text, frame[label][_rows_of_numbers(frame, columns)].dropna()))
        return [Transpose(label, rows, tuple(columns), unused_name("group", rows))]

    return steps


def _dashboard(frame: pd.DataFrame, label: str) -> Shape | None:
    """A dashboard mixes counts, percentages and words in a group's column, which is then text."""
    among = [name for name in frame.columns if name != label]
    named = [name for name in among if is_control(name) != is_variant(name)]
    if not (len(named) > 1 and are_groups(named) and set(named) & set(columns_of(frame, Kind.TEXT))):
        return None
    labels = frame[label][_rows_of_numbers(frame, named)]
    counted = any(has_words(each, *_PEOPLE) for each in labels)
    return Shape(_fit(certain=counted, likely=len(labels)), _transposing(frame, label), named, among)


def _rows_of_numbers(frame: pd.DataFrame, columns: Sequence[str]) -> pd.Series:
    """In text, "1.200" may be a thousand or one, so such a row is not taken."""
    cells = frame[list(columns)]
    texts = cells[columns_of(cells, Kind.TEXT)].astype("str")
    read = [texts[name].str.fullmatch(PLAIN_NUMBER) for name in texts.columns]
    if texts.shape != cells.shape:  # the reader took the per cent signs off the other columns
        read += [~texts[name].str.endswith("%") for name in texts.columns]
    unclear = [texts[name].str.fullmatch(r"[1-9]\d{0,2}\.\d{3}") for name in texts.columns]
    filled = cells.notna().all(axis=1)
    return filled & np.all(read, axis=0) & ~np.all(unclear, axis=0) if read else filled


def _lists(frame: pd.DataFrame, *, numbered: bool = False) -> Shape | None:
    cells = {name: _texts(frame, name) for name in columns_of(frame, Kind.TEXT)}
    lengths = {
        name: [len(re.findall(NUMBER, re.sub(r"np\.\w+", "", cell))) for cell in texts]
        for name, texts in cells.items()
        if texts and all(map(_LIST.fullmatch, texts))
    }
    # The same list in every row is a setting, unless it runs in step with one that varies, as exit codes do.
    varying = [each for name, each in lengths.items() if len(cells[name]) == 1 or len(set(cells[name])) > 1]
    lengths = {name: each for name, each in lengths.items() if each in varying}
    if not lengths:
        return None
    # Sizes of layers and confusion matrices are lists too, of whole numbers.
    measured = [name for name in lengths if "." in "".join(cells[name]) or has_words(name, *_TIMING)]
    measured = [name for name in measured if not has_words(name, "param", "params")]
    longest = max(measured or lengths, key=lambda name: sum(lengths[name]))
    columns = [name for name in lengths if lengths[name] == lengths[longest]]
    likely = measured and len(frame) <= _FEW_ROWS and np.median(lengths[longest]) >= 3
    in_order = has_words(longest, "history", "curve", "epoch", "epochs", "proba", "probs", "probabilities")

    def steps(chosen: Sequence[str]) -> list[Step]:
        # A mean beside each of its own samples would pass for more samples.
        summaries = [name for name in frame.columns if frame[name].dtype.kind == "f" or name in lengths]
        idle = tuple(name for name in summaries if name not in chosen)
        folds = any(has_words(name, "fold", "folds", "cv") for name in chosen)
        position = unused_name("fold" if folds else "repeat", frame.columns) if numbered else None
        expand = ExpandLists(tuple(chosen), position)
        return [Drop(idle), expand] if idle else [expand]

    return Shape(_fit(certain=likely and not in_order, likely=likely), steps, columns, list(lengths))


def holds_numbers(frame: pd.DataFrame, columns: Sequence[str]) -> bool:
    """Whether most lists in these columns are lists of numbers."""
    cells = [cell for name in columns for cell in _texts(frame, name)]
    worded = [
        cell for cell in cells if re.search(r"[^\W\d]", re.sub(rf"np\.\w+|array|nan|{NUMBER}", "", cell))
    ]
    return 2 * len(worded) < len(cells)


def _spreads(frame: pd.DataFrame) -> Shape | None:
    cells = {name: _texts(frame, name) for name in columns_of(frame, Kind.TEXT)}
    columns = [name for name, texts in cells.items() if 2 * sum(map(_has_spread, texts)) > len(texts)]
    shape = Shape(Fit.CERTAIN, lambda chosen: [split_spread(frame, chosen)], columns, list(cells))
    return shape if columns else None


def split_spread(frame: pd.DataFrame, columns: Sequence[str]) -> SplitSpread:
    """A comma is a decimal mark where the cells have no point, unless three digits always follow it."""
    text = " ".join(cell for name in columns for cell in _texts(frame, name))
    commas = not re.search(r"\d\.\d", text) and re.search(r"\d,(?!\d{3}\b)\d|\b0,\d", text)
    return SplitSpread(tuple(columns), "," if commas else ".")


def _filled(frame: pd.DataFrame) -> Shape | None:
    """The time of a click, or the ID of an order, that is blank for those who had none."""
    ids = id_columns(frame)
    among = [name for name in [*columns_of(frame, Kind.TIME, Kind.TEXT), *ids] if frame[name].hasnans]
    if not among:
        return None
    nouns = {name: " ".join(word for word in name_words(name) if word not in _WHEN) for name in among}
    stamps = [name for name in nouns if kind(frame[name]) is Kind.TIME or has_words(name, *_WHEN)]
    stamps = [name for name in stamps if nouns[name] and frame[name].isna().mean() >= 0.05]
    known = [name for name in stamps if signs.is_outcome(nouns[name])]
    measures = signs.measures(frame)
    wanted = not any(signs.is_yes_no(frame[name]) and signs.is_outcome(name) for name in measures)

    def steps(chosen: Sequence[str]) -> list[Step]:
        taken = list(frame.columns)
        for name in chosen:
            taken.append(unused_name(f"has {nouns[name] or name}", taken))
        new = taken[len(frame.columns) :]
        return [*(Define(a, b, "filled") for a, b in zip(new, chosen, strict=True)), Drop(tuple(chosen))]

    fit = _fit(certain=known and wanted, likely=stamps and not measures)
    return Shape(fit, steps, known or stamps or among[:1], list(nouns))


def _texts(frame: pd.DataFrame, name: str) -> list[str]:
    return [str(cell) for cell in frame[name].head(_FEW_ROWS).dropna()]


def _has_spread(cell: str) -> bool:
    found = re.match(SPREAD, cell.replace("−", "-").replace(",", ""))
    return bool(found and found[2])


def _counts_up(column: pd.Series) -> bool:
    return len(column) > 2 and bool((column.head(_FEW_ROWS).diff().dropna() == 1).all())
