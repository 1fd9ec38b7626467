"""Whether there is room for more of what cannot be computed again."""

from signal_or_noise.workspace import budget, spaces
from signal_or_noise.workspace.spaces import Workspace
from stats_core.messages import Message, msg
from stats_core.tables.limits import MB


def refusal(workspace: Workspace, size: int) -> Message | None:
    """Why so many more bytes cannot be held in memory for this person, if they cannot."""
    limit = budget.of(workspace.person).files
    if workspace.bytes_in_memory + size > limit:
        return msg(
            "Your files and findings may take {limit} MB here in all. Remove something first.",
            limit=round(limit / MB),
        )
    if (
        not workspace.person.is_owner
        and sum(spaces.bytes_in_memory().values()) + size > budget.in_all().files
    ):
        return msg("The app has no room for more files just now. Remove one of yours, or try again later.")
    return None
