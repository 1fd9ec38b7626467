"""What a phone is told. It learns a step's answer from the teacher's screen, and only after the reveal."""

from typing import Any

from signal_or_noise.language import translator
from signal_or_noise.lesson.room import FULL, Room
from signal_or_noise.lesson.steps import STEPS
from signal_or_noise.lesson.tasks import YES_OR_NO, Draw, Question, Range, Split
from signal_or_noise.workspace.access import Person
from stats_core import Estimate
from stats_core.messages import Message, msg

_WORDS = {
    "send": msg("Send"),
    "sending": msg("Sending…"),
    "offline": msg("Reconnecting…"),
    "full": msg("Open this step in full"),
}


def view(
    room: Room, person: Person, language: str | None = None, problem: Message | None = None
) -> dict[str, Any]:
    """The whole of a phone's screen, so that one that slept or joined late needs nothing earlier."""
    screen, step = room.screen, room.step
    language = language or screen.language
    shown: dict[str, Any] = {"place": STEPS["start"].place, "problem": problem, **_WORDS}
    if not room.is_open:
        shown |= {"title": msg("No class is running"), "link": f"lesson?lang={language}"}
        shown |= {"status": msg("Keep this page open. It will follow your teacher once the class starts.")}
        return _worded(shown | {"full": msg("Go through the lesson on your own")}, language)
    shown |= {"place": step.place, "title": step.title, "link": f"lesson?{screen.query}&lang={language}"}
    shown |= {"progress": list(STEPS).index(step.code) / (len(STEPS) - 1), "round": room.round_name(step)}
    asked = room.round(step)
    if asked.revealed or not step.task:
        shown["lines"] = screen.lines.get(language, [])
    if person.is_owner:  # the teacher's second screen
        shown |= {"prompt": room.prompt(step), "notes": step.notes}
        shown |= {"phones": room.phones, "answered": len(asked.answers)}
    elif step.task and not room.has_seat_for(person.id):
        shown["problem"] = FULL
    elif step.task:
        seat = room.seat(person.id)
        shown |= {"prompt": room.prompt(step, seat), "closed": asked.revealed}
        shown |= _task(step.task, asked.answers.get(str(seat)), asked.revealed)
    elif step.code == "start":
        shown["status"] = msg("You are in. Questions will appear here, and your answers are anonymous.")
    return _worded(shown, language)


def _task(task: Question | Draw | Split, mine: Any, revealed: bool) -> dict[str, Any]:
    if isinstance(task, Draw):
        if mine:
            return {"status": task.own_result(Estimate(*mine), revealed)}
        return {} if revealed else {"options": [["draw", task.button]]}
    answers = YES_OR_NO if isinstance(task, Split) else task.answers
    if isinstance(task, Split) and mine:
        mine = "yes" if mine[1] else "no"
    shown: dict[str, Any] = {"mine": mine}
    if isinstance(answers, Range):
        shown["hint"] = None if revealed else answers.hint
    else:
        shown["options"] = [list(option) for option in answers.items()]
    if mine is not None:
        said = answers.worded(mine) if isinstance(answers, Range) else answers[mine]
        shown["status"] = (
            msg("You answered: {answer}.", answer=said)
            if revealed
            else msg("Saved: {answer}. You can change it until the reveal.", answer=said)
        )
    return shown


def _worded(shown: dict[str, Any], language: str) -> dict[str, Any]:
    def word(value: object) -> object:
        if isinstance(value, list):
            return [word(each) for each in value]
        return translator(language).say(value) if isinstance(value, Message) else value

    return {name: word(value) for name, value in shown.items() if value is not None} | {"language": language}
