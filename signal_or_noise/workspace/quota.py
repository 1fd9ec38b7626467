"""Whether there is room for more of what cannot be computed again."""

from contextlib import suppress
from pathlib import Path

from signal_or_noise.workspace import budget, settings, spaces
from signal_or_noise.workspace.spaces import Workspace
from stats_core.messages import Message, msg
from stats_core.tables.limits import MB


def refusal(workspace: Workspace, size: int) -> Message | None:
    """Why so many more bytes cannot be held for this person, if they cannot."""
    limit, is_owner = budget.of(workspace.person).files, workspace.person.is_owner
    folder = None if is_owner else workspace.store.folder
    if workspace.bytes_in_memory + (_bytes_under(folder) if folder else 0) + size > limit:
        return msg(
            "Your files and findings may take {limit} MB here in all. Remove something first.",
            limit=round(limit / MB),
        )
    disk_full = folder and _bytes_under(settings.visitors_folder()) + size > budget.visitors_disk()
    if disk_full or (not is_owner and sum(spaces.bytes_in_memory().values()) + size > budget.in_all().files):
        return msg("The app has no room for more files just now. Remove one of yours, or try again later.")
    return None


def _bytes_under(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(OSError):  # it was removed meanwhile
            total += path.stat().st_size
    return total
