"""What the scripted judge and the scripted target share: an endpoint on a loopback socket."""

import threading
from http.server import ThreadingHTTPServer


class ScriptedServer:
    """Serves inside `with`. The handler finds this object at `self.server.owner`."""

    def __init__(self, handler):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        self._server.owner = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
