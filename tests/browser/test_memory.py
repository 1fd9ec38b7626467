import os
import time

import psutil

from tests.browser.driver import Tab, serve


def test_a_closed_session_gives_its_memory_back(browser, tmp_path):
    path = tmp_path / "wordy.csv"
    path.write_text("n,text\n" + "".join(f"{n},{'word ' * 40}{n}\n" for n in range(800_000)))
    with serve(env={**os.environ, "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "2"}) as server:
        process = psutil.Process(server.pid)
        tab = Tab(browser, server.url).open(f"data{server.as_owner}").upload(path)
        tab.page.get_by_text("800,000").first.wait_for()
        # The file's bytes are on disk, and its table is about its size. The allocator keeps up to 64 MB.
        goal = process.memory_info().rss - 0.6 * path.stat().st_size
        tab.context.close()
        for _ in range(200):
            if (held := process.memory_info().rss) < goal:
                break
            time.sleep(0.1)
        assert held < goal
