"""A visitor without a browser: it speaks Streamlit's own protocol to a real server on loopback."""

import asyncio
import random
import time
import uuid

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PAGES = ("latency", "correlation", "ab", "models", "overfitting", "batchnorm")
KINDS = ("slider", "number_input", "button_group", "checkbox", "selectbox")


class Visitor:
    """It moves the pages' controls at random, and counts the answers that were errors."""

    def __init__(self, url: str, seed: int) -> None:
        self.url, self.random = url, random.Random(seed)
        self.socket: ClientConnection
        self.page, self.query, self.errors = "", "", 0
        self.http, self.session, self.upload_box = requests.Session(), "", ""
        self.http.trust_env = False
        self.widgets: list[tuple[str, object]] = []
        self.states: dict[str, WidgetState] = {}

    async def arrive(self) -> None:
        address = f"{self.url.replace('http', 'ws')}/_stcore/stream"
        for path in ("", "_stcore/health"):  # which give a browser its cookies
            await asyncio.to_thread(self.http.get, f"{self.url}/{path}")
        cookies = {"Cookie": "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())}
        self.socket = await connect(
            address,
            additional_headers=cookies,
            max_size=None,
            ping_interval=None,
            proxy=None,
            open_timeout=120,
        )

    async def upload(self, files: list[tuple[str, bytes]]) -> float:
        """Drop files in the upload box."""
        state, token = WidgetState(id=self.upload_box), {"X-Xsrftoken": self.http.cookies["_streamlit_xsrf"]}
        for name, content in files:
            file_id = uuid.uuid4().hex
            address = f"{self.url}/_stcore/upload_file/{self.session}/{file_id}"
            sent = await asyncio.to_thread(
                self.http.put, address, files={"file": (name, content)}, headers=token
            )
            sent.raise_for_status()
            state.file_uploader_state_value.uploaded_file_info.add(
                name=name, size=len(content), file_id=file_id
            )
        self.states[state.id] = state
        return await self._rerun()

    async def open(self, page: str, query: str = "") -> float:
        self.page, self.query, self.states = page, query, {}
        return await self._rerun()

    async def act(self) -> float:
        """Move a control or, one time in six, go to another page. Gives the seconds that it took."""
        if not self.widgets or self.random.random() < 1 / 6:
            return await self.open(self.random.choice(PAGES))
        kind, widget = self.random.choice(self.widgets)
        state = self.states[widget.id] = WidgetState(id=widget.id)
        if kind == "slider":
            steps = round((widget.max - widget.min) / widget.step)
            state.double_array_value.data.append(widget.min + widget.step * self.random.randint(0, steps))
        elif kind == "number_input":
            value = (
                widget.value if widget.set_value else widget.default
            ) + widget.step * self.random.randint(1, 5)
            state.double_value = min(value, widget.max)
        elif kind == "checkbox":
            state.bool_value = self.random.random() < 0.5
        elif kind == "selectbox":
            state.string_value = self.random.choice(widget.options)
        else:
            state.string_array_value.data.append(self.random.choice(widget.options).content)
        return await self._rerun()

    async def _rerun(self) -> float:
        request = BackMsg()
        request.rerun_script.page_name, request.rerun_script.query_string = self.page, self.query
        request.rerun_script.widget_states.widgets.extend(self.states.values())
        self.widgets, start = [], time.perf_counter()
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv())
            match message.WhichOneof("type"):
                case "script_finished" if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return time.perf_counter() - start
                case "new_session":
                    self.session = message.new_session.initialize.session_id
                case "page_info_changed":
                    self.query = message.page_info_changed.query_string
                case "delta":
                    self._see(message.delta.new_element)

    def _see(self, element) -> None:
        kind = element.WhichOneof("type")
        self.errors += kind == "exception" or "went wrong on our side" in element.html.body
        if kind == "file_uploader":
            self.upload_box = element.file_uploader.id
        if kind in KINDS and f"-{self.page}/" in getattr(element, kind).id:
            self.widgets.append((kind, getattr(element, kind)))
