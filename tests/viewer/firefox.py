"""A stock Firefox, driven by WebDriver BiDi. Playwright needs a build of its own."""

import json
import shutil
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from benchmarks.server import Program, wait_for

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
PREFERENCES = {
    # Left to itself, Firefox calls home at every start.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "ui.prefersReducedMotion": 1,
}


class Firefox(Program):
    def __init__(self, folder):
        lines = [f"user_pref({json.dumps(n)}, {json.dumps(v)});\n" for n, v in PREFERENCES.items()]
        (folder / "user.js").write_text("".join(lines))
        arguments = ["--headless", "--profile", str(folder), "--remote-debugging-port", "0"]
        super().__init__(folder, [FIREFOX, *arguments], HOME=folder)
        self.errors, self._numbers = [], count()

    @contextmanager
    def window(self, width, height):
        address = self.wait_for_log(r"ws://\S+").group()
        with connect(f"{address}/session", proxy=None, max_size=None) as self._socket:
            self.send("session.new", capabilities={})
            self.send("session.subscribe", events=["log.entryAdded"])
            self.tab = self.send("browsingContext.create", type="tab")["context"]
            viewport = {"width": width, "height": height}
            self.send("browsingContext.setViewport", context=self.tab, viewport=viewport)
            yield

    def send(self, method, **params):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60))).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        return message.get("result", message)

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def _evaluate(self, expression):
        target = {"context": self.tab}
        reply = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        return reply.get("result", {})

    def value(self, expression):
        """None if it throws, as it may while a page loads."""
        return json.loads(self._evaluate(f"JSON.stringify({expression})").get("value", "null"))

    def texts(self, selector):
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self.value(f"{nodes}.filter(n => n.checkVisibility()).map(n => n.textContent)") or []

    def wait_for_text(self, selector, part=""):
        wait_for(lambda: any(part in text for text in self.texts(selector)))

    def _node(self, selector):
        node = f"document.querySelector({json.dumps(selector)})"
        self._evaluate(f"{node}.scrollIntoView({{block: 'nearest'}})")
        return {"sharedId": self._evaluate(node)["sharedId"]}

    def choose_file(self, selector, path):
        self.send(
            "input.setFiles", context=self.tab, element=self._node(selector), files=[str(path)]
        )

    def _act(self, kind, actions):
        source = {"type": kind, "id": kind, "actions": actions}
        assert self.send("input.performActions", context=self.tab, actions=[source]) == {}

    def drag(self, *places, origin="viewport"):
        """Press at the first place and let go at the last."""
        first, *rest = [
            {"type": "pointerMove", "x": x, "y": y, "origin": origin} for x, y in places
        ]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._act("pointer", [first, down, *rest, up])

    def click(self, selector):
        self.drag((0, 0), origin={"type": "element", "element": self._node(selector)})

    def type(self, keys):
        self._act("key", [{"type": t, "value": key} for key in keys for t in ("keyDown", "keyUp")])
