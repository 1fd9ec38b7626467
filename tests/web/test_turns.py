import threading

from signal_or_noise.web import turns


def another_page_is_drawn(within):
    def draw():
        with turns.taken():
            drawn.set()

    drawn = threading.Event()
    threading.Thread(target=draw, daemon=True).start()
    return drawn.wait(within), drawn


def test_a_page_waits_for_the_one_before_it(monkeypatch):
    monkeypatch.setattr(turns, "TURN_SECONDS", 60)
    with turns.taken():
        at_once, drawn = another_page_is_drawn(within=0.1)
        assert not at_once
    assert drawn.wait(20)


def test_a_slow_page_does_not_hold_up_the_next():
    with turns.taken():
        assert another_page_is_drawn(within=20)[0]
