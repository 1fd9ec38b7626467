"""What the tests of every topic share."""

import contextlib
import html
import io
import json
import re
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from click.testing import CliRunner
from streamlit.testing.v1 import AppTest

from signal_or_noise.cli import main
from signal_or_noise.datasets import file_dataset
from signal_or_noise.export.document import report_html
from signal_or_noise.export.numbers import plain, report_json
from signal_or_noise.export.text import report_markdown, report_text
from signal_or_noise.figures.style import Style
from signal_or_noise.language import LANGUAGES, translator
from signal_or_noise.reports.blocks import Chart, unfolded
from signal_or_noise.workspace import access, spaces
from stats_core import OpenQuestions, read_table
from stats_core.columns import Kind, columns_of

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("explore", "latency", "correlation", "ab", "models", "overfitting", "batchnorm")
NOT_A_NUMBER = re.compile(r"(?<![\w-])[-−+]?(nan|inf|NaN|Infinity|NaT)(?![\w-])")
HOSTILE_NAMES = [
    "**bold** ![x](x.png) :red[y]",
    "<img src=x onerror=alert(1)></script>",
    'it\'s "quoted" `here`',
    "=SUM(A1:A9)",
    "{braces} %{x} $a$ &amp;",
]


def dataset(path, **options):
    return file_dataset(str(path), read_table(path, **options), options)


def renamed(frame, seed, *, columns=1.0, labels=1.0):
    """The same table with these shares of its names and its labels meaningless, and each one's new word."""
    random, words = np.random.default_rng(seed), {}

    def word(old, share):
        if old not in words:
            made_up = "".join(random.choice(list(letters)) for letters in ("zvkx", "aiou") * 5)
            words[old] = made_up if random.random() < share else old
        return words[old]

    frame = frame.copy()
    for name in columns_of(frame, Kind.TEXT):
        distinct = frame[name].dropna().unique()
        frame[name] = frame[name].map({each: word(each, labels) for each in distinct}).astype("str")
    return frame.set_axis([word(name, columns) for name in frame.columns], axis=1), words


def check_renaming(frame, answer, expected, *, seeds=range(2), **shares):
    """Meaningless names must give the same answer or a question. Gives how many tries asked nothing.

    `answer(frame, words)` gives what is compared with `expected`; `words` maps old names to new ones.
    """
    answered = 0
    for seed in seeds:
        with contextlib.suppress(OpenQuestions):
            assert answer(*renamed(frame, seed, **shares)) == expected, f"seed {seed}"
            answered += 1
    return answered


def answered(understand, *data, **given):
    """An understanding in which each question has been given its likeliest answer."""
    while questions := (found := understand(*data, **given)).questions:
        given[questions[0].option] = found[questions[0].option]
    return found


def check_report(report):
    """Draw a report in every output and language, and run its snippet. Gives its English text."""
    for language in LANGUAGES:
        assert report_markdown(report, translator(language))
        assert json.loads(report_json(report, translator(language)))["verdict"]
        assert not NOT_A_NUMBER.search(report_text(report, translator(language)))
    for chart in (block for block in unfolded(report.blocks) if isinstance(block, Chart)):
        check_figure(chart.figure(Style()))
    text = visible_text(report_html(report, "en").partition("<body>")[2])
    assert not NOT_A_NUMBER.search(text)
    assert report.snippet
    variables = {}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(report.snippet, variables)
    assert plain(variables["result"]) == plain(report.result)
    return text


def check_figure(figure):
    """Plotly's classes must accept it, with no shorthand that only they would spell out."""
    parts = json.loads(figure.to_json())
    parts.pop("frames", None)
    assert set(properties(parts)) <= set(properties(go.Figure(parts).to_dict()))


def properties(value, path=()):
    """The path to each value that is set. A typed array counts as one value."""
    if isinstance(value, dict) and "bdata" not in value:
        for key, item in value.items():
            yield from properties(item, (*path, key))
    elif isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        yield from properties(dict(enumerate(value)), path)
    elif value not in (None, []):
        yield path


def visible_text(markup):
    markup = re.sub(r"<(script|style).*?</\1>", " ", markup, flags=re.DOTALL)
    markup = re.sub(r"</?span[^>]*>", "", markup)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", markup)).split())


def command(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)


class Visit:
    """One visitor of the whole app, through AppTest. Every run must end without an unexpected error.

    `person` is `access.OWNER` (use the `home` fixture) or another visit's; by default it is a new visitor.
    """

    def __init__(self, page, *, person=None, **link):
        self.app = AppTest.from_file(str(ROOT / "signal_or_noise/web/entry/main.py"), default_timeout=120)
        self.app.session_state["person"] = self.person = person or access.Person(access.new_token())
        self.app.run()
        self.go(page, **link)

    def go(self, page, **link):
        self.app.switch_page(str(ROOT / "pages" / f"{page}.py"))
        self.app.query_params.clear()
        self.app.query_params.update({name: str(value) for name, value in link.items()})
        return self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        assert "went wrong on our side" not in self.text
        return self

    def upload(self, *files):
        """Each file is a path or `(name, bytes)`. They replace those uploaded before."""
        named = [(file.name, file.read_bytes()) if isinstance(file, Path) else file for file in files]
        for key, held in self.workspace.items("files").items():
            if (held["path"], self.workspace.content("files", key)) not in named:
                self.remove(key)
        return self.add(*named) if named else self

    def add(self, *files):
        """Drop more `(name, bytes)` in the upload box."""
        self.app.sidebar.file_uploader[0].set_value(
            [(name, content, "text/plain") for name, content in files]
        )
        return self.run()

    def remove(self, key):
        self.app.button(f"remove-{key}").click()
        return self.run().click("Delete the file")

    def click(self, words):
        next(button for button in self.app.button if words in button.label).click()
        return self.run()

    @property
    def workspace(self):
        return spaces.workspace_of(self.person)

    def controls(self):
        """The page's controls by name."""
        kinds = ("number_input", "slider", "toggle", "selectbox", "multiselect", "text_input", "date_input")
        widgets = [widget for kind in (*kinds, "button_group") for widget in self.app.get(kind)]
        return {widget.key.split("/")[1]: widget for widget in widgets if "/" in (widget.key or "")}

    def set(self, **values):
        """Move controls one after another. A choice takes its code as text."""
        for name, value in values.items():
            self.controls()[name].set_value(value)
            self.run()
        return self

    @property
    def questions(self):
        """The roles that the page asks about, each with its widget."""
        widgets = [*self.app.get("radio"), *self.app.get("multiselect")]
        asked = {(widget.key or "").partition("/ask_")[2].split("/")[0]: widget for widget in widgets}
        return {name: widget for name, widget in asked.items() if name}

    def confirm(self, **answers):
        """Change some of the preselected answers, and confirm them all."""
        for name, value in answers.items():
            self.questions[name].set_value(value)
            self.run()
        self.app.button("confirm").click()
        return self.run()

    def views(self):
        """Show each of the page's views in turn."""
        switch = self.controls().get("view")
        if not switch:
            yield None
            return
        for code in switch.format_func.__self__:  # the mapping from codes to their wording
            self.set(view=code)
            yield code

    @property
    def link(self):
        return {
            name: text[0] if isinstance(text, list) else text for name, text in self.app.query_params.items()
        }

    @property
    def text(self):
        return visible_text(" ".join(element.proto.body for element in self.app.get("html")))

    @property
    def verdict(self):
        bodies = [element.proto.body for element in self.app.main.get("html")]
        box = next(body for body in bodies if body.lstrip().startswith('<div class="sn-verdict'))
        return visible_text(re.sub(r'<small class="sn-mark">.*?</small>', "", box))


def harmful_test(name="checkout.csv"):
    """An experiment as an upload, in which the treatment converts 20% against the control's 30%."""
    rows = [
        f"{n},{('control', 'treatment')[n % 2]},{('VN', 'TH', 'SG')[n % 3]},{int(n // 2 % 10 < 3 - n % 2)}"
        for n in range(3000)
    ]
    return name, "\n".join(["user_id,variant,country,converted", *rows]).encode()
