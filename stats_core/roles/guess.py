"""A guess at a role, and whether a verdict may rest on it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, Literal, TypeAlias, TypeVar

from stats_core.messages import Message

T = TypeVar("T", covariant=True)
V = TypeVar("V")
Basis: TypeAlias = Literal["given", "format", "evidence", "open"]


@dataclass(frozen=True)
class Guess(Generic[T]):
    """`value` is the likeliest answer, and `rivals` are the others worth offering, likeliest first.

    It is settled when the user gave it, a recognised format fixes it, or its name and its values both
    support it and nothing rivals it. `why` tells the user what keeps it open.
    """

    value: T
    basis: Basis
    rivals: tuple[T, ...] = ()
    why: Message | None = None

    @property
    def settled(self) -> bool:
        return self.basis != "open"


def weigh(supported: Iterable[V], plausible: Iterable[V] = (), *, why: Message | None = None) -> Guess[V]:
    """Settle on a candidate only if it alone is `supported` by name and values. Give at least one."""
    backed = list(dict.fromkeys(supported))
    likeliest, *rivals = dict.fromkeys([*backed, *plausible])
    if len(backed) == 1:
        return Guess(likeliest, "evidence", tuple(rivals))
    return Guess(likeliest, "open", tuple(rivals), why)
