"""The script that Streamlit runs for every visitor and every change."""

from signal_or_noise.web.housekeeping import loading, note_visit

with loading:
    from signal_or_noise.web.shell import run
    from signal_or_noise.web.visitor import person

note_visit(person())
run()
