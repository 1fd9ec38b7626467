"""The script that Streamlit runs for every visitor and every change."""

from signal_or_noise.web.housekeeping import loading, note_visit

with loading:
    from signal_or_noise.web import draw
    from signal_or_noise.web.shell import run
    from signal_or_noise.web.visitor import person
    from signal_or_noise.workspace.store import StoreError

note_visit(person())
try:
    run()
except StoreError as error:  # the disk failed under a workspace that was open
    draw.note(error.message, "bad")
