"""A stand-in for the models behind Claude Code and Codex. It asks for some commands, and keeps what they print."""

import json
from http.server import BaseHTTPRequestHandler


class Model(BaseHTTPRequestHandler):
    """The server has `commands` to ask for, and gets `requests` and `outputs`."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(request)
        if "/responses" in self.path:
            events = self.for_codex(request)
        elif "count_tokens" in self.path:
            return self.send_error(404)
        else:
            events = self.for_claude(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events).encode())
        return None

    def next_command(self, outputs):
        self.server.outputs = [output if isinstance(output, str) else json.dumps(output) for output in outputs]
        return next(iter(self.server.commands[len(outputs) :]), None), f"call_{len(outputs)}"

    def for_claude(self, request):
        blocks = [block for m in request["messages"] if isinstance(m["content"], list) for block in m["content"]]
        command = None
        if any(tool["name"] == "Bash" for tool in request.get("tools", [])):
            command, call = self.next_command([block["content"] for block in blocks if block["type"] == "tool_result"])
        if command:
            block = {"type": "tool_use", "id": call, "name": "Bash", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Done."}
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"m{len(self.server.seen)}", "role": "assistant", "model": request["model"], "content": []}
        return [
            {"type": "message_start", "message": message | {"type": "message", "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if command else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def for_codex(self, request):
        outputs = [item["output"] for item in request["input"] if item.get("type") == "function_call_output"]
        command, call = self.next_command(outputs)
        if command:
            arguments = json.dumps({"cmd": command, "login": False, "yield_time_ms": 30_000})
            item = {"type": "function_call", "call_id": call, "name": "exec_command", "arguments": arguments}
        else:
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}
        return [
            {"type": "response.created", "response": {"id": call}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": call}},
        ]

    def log_message(self, *_):
        pass
