"""Names for downloads that say what they hold."""

import re
from datetime import date
from pathlib import PurePath

from signal_or_noise.reports.blocks import Report
from stats_core.messages import Translator

_LONGEST_PART = 48


def file_stem(title: object, translator: Translator, report: Report | None = None) -> str:
    """Such as `checkout-test-result-2026-03-14`: the data, the title and the day."""
    own = [PurePath(translator.say(each.name)).stem for each in report.sources] if report else []
    data = ["example"] if report and report.on_example else own[:2]
    words = (
        re.sub(r"[\W_]+", "-", part.lower().replace("/", ""))[:_LONGEST_PART]
        for part in (*data, translator.say(title))
    )
    return "-".join([*filter(None, (each.strip("-") for each in words)), date.today().isoformat()])
