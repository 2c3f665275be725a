"""The protocol's loop, for the harnesses of other libraries. They need no dtref."""

import json
import sys
from contextlib import redirect_stdout


def serve(name, accepts, fit):
    for line in sys.stdin.buffer:
        request = json.loads(line)
        if request["op"] == "hello":
            reply = {"protocol": 1, "name": name, "ops": ["fit"], "accepts": accepts}
        else:
            try:
                with redirect_stdout(sys.stderr):
                    reply = {"id": request["id"], "nodes": fit(request)}
            except Exception as error:
                reply = {"id": request["id"], "error": repr(error)}
        print(json.dumps(reply), flush=True)
