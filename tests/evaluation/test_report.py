import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import sktmd
from sktmd.evaluation import report
from sktmd.evaluation.report import detection_report, evaluation_report

ODD = '"><script>$\\oops$ 船 {{ 1 }}'


class Page(HTMLParser):
    """A report's tags, addresses and the text of its tables' rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.text, self.rows = set(), [], [], [[]]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        if data.strip():
            self.text.append(" ".join(data.split()))
            self.rows[-1].append(self.text[-1])

    def picture_text(self):
        (address,) = self.addresses
        svg = base64.b64decode(address.removeprefix("data:image/svg+xml;base64,"))
        return list(ElementTree.fromstring(svg).itertext())


def diary(**options):
    """Two minutes on foot, a pause of one, and one in a mode with an odd name."""
    time = np.r_[0:120, 180:240]
    recording = sktmd.Recording(barometer=(time, 1000 + np.sin(time)), **options)
    X = sktmd.make_windows(recording)
    probabilities = np.where(X[["start"]] < 120, [0.9, 0.1], [0.25, 0.75])
    return recording, sktmd.to_legs(X, probabilities, ["walk", ODD])


def evaluation(confidence):
    rows = {"truth": ["walk", "walk", ODD, ODD], "predicted": ["walk", ODD, ODD, ODD]}
    rows |= {"group": ["ann", ODD] * 2, "fold": [0, 1] * 2, "start": 0, "end": 90}
    without = pd.DataFrame({"cell": ["walk"] * 4})
    return sktmd.Evaluation(
        ODD, "people", pd.DataFrame(rows).assign(confidence=confidence), None, without
    )


def test_the_diary_lists_legs_time_and_quality():
    page = Page(detection_report([diary(name=ODD)]))
    assert ["walk", "0:00:00", "0:02:00", "2 min 00 s", "90%"] in page.rows
    assert ["no data", "0:02:00", "0:03:00", "1 min 00 s"] in page.rows
    assert [ODD, "1 min 00 s", "25%"] in page.rows
    assert ["barometer", "1 Hz", "180", "0", "75%", "1"] in [row[:6] for row in page.rows]
    assert "1 recording · 2 legs · 3 min 00 s of data" in page.text
    assert "script" not in page.tags and ODD in page.picture_text()


def test_a_batch_mixes_clocks_and_limits_its_pictures(monkeypatch):
    monkeypatch.setattr(report, "MAX_TIMELINES", 1)
    page = Page(detection_report(iter([diary(start_time="2024-05-01 23:59+02:00"), diary()])))
    assert ["walk", "23:59:00", "May 02, 00:01:00", "2 min 00 s", "90%"] in page.rows
    assert ["walk", "4 min 00 s", "50%"] in page.rows
    assert len(page.addresses) == 1 and "Recording 2" in page.text


def test_the_evaluation_report_holds_the_scores():
    page = Page(evaluation_report(evaluation([0.9, 0.6, 0.7, 0.8])))
    assert ["walk", "3.0", "2", "100.0%", "50.0%", "66.7%"] in page.rows
    assert ["walk", "1.5", "1.5"] in page.rows
    assert ["ann", "3.0", "2", "100.0%", "100.0%"] in page.rows
    assert ["cell", "50.0%", "33.3%", "-40.0"] in page.rows
    assert "73.3%" in page.text and any("only 2 groups" in text for text in page.text)
    assert "script" not in page.tags and ODD in page.picture_text()


def test_a_model_without_probabilities_gets_no_curve():
    page = Page(evaluation_report(evaluation(np.nan)))
    assert not page.addresses and "73.3%" in page.text


def test_nothing_to_report():
    with pytest.raises(ValueError, match="nothing to report"):
        detection_report([])
    with pytest.raises(ValueError, match="one model's result"):
        evaluation_report({"model": evaluation(0.5)})
