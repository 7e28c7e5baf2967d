"""Drives MICA in this process, with no server: a line of JSON in, a line of JSON out."""

import asyncio
import json
import logging
import os
import sys
import time
from pathlib import Path


def loopback_only(event: str, args: tuple) -> None:
    if event == "socket.getaddrinfo" and args[0] not in ("127.0.0.1", b"127.0.0.1"):
        raise PermissionError(f"The benchmark may not look up {args[0]}")
    if event == "socket.connect" and args[1][0] != "127.0.0.1":
        raise PermissionError(f"The benchmark may not connect to {args[1]}")


sys.addaudithook(loopback_only)
replies, sys.stdout = sys.stdout, open(os.devnull, "w")

# Only now, since an import may connect or print.
import yaml  # noqa: E402
from mica.llm import openai_model  # noqa: E402
from mica.manager import Manager  # noqa: E402

logging.disable()
manager = Manager()
tool_calls: list[dict] = []


def load(root: str, entry: str, tools: str) -> dict:
    os.chdir(root)
    path = Path(entry)
    config = yaml.safe_load(path.with_name("config.yml").read_text())
    # The default fallback and exit agents pass over the config, and would call OpenAI.
    openai_model.OPENAI_CHAT_URL = config["llm"]["chat"]["server"] + "/v1/chat/completions"
    agents = yaml.safe_load(path.read_text("utf-8"))
    manager.load("bot", agents, config, path.with_name(tools).read_text("utf-8"))
    executor = manager.get_bot("bot").tools
    execute = executor.execute_function

    def recorded(name: str, /, **args: object) -> dict:
        result = execute(name, **args)
        printed, failed = result.get("stdout", "").strip(), result["status"] != "success"
        tool_calls.append({"name": name, "args": args, "printed": printed, "failed": failed})
        return result

    executor.execute_function = recorded
    return {}


async def send(sender: str, text: str) -> dict:
    tool_calls.clear()
    began = time.perf_counter()
    messages = await manager.chat("bot", sender, text)
    wait_ms = (time.perf_counter() - began) * 1000
    # Its exit agent's timers would add to the history. No script falls silent.
    for timer in asyncio.all_tasks() - {asyncio.current_task()}:
        timer.cancel()
    reply = "\n".join(message["text"] for message in messages)
    return {"reply": reply, "tools": tool_calls, "waitMs": wait_ms}


async def main() -> None:
    for line in sys.stdin:
        order = json.loads(line)
        result = await send(**order) if "text" in order else load(**order)
        print(json.dumps(result), file=replies, flush=True)


asyncio.run(main())
