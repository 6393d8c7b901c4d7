"""Asking a process for its metrics and health."""

import asyncio
import urllib.error
import urllib.request

_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def address_of(stack, service):
    return [line["address"] for line in stack.logged(service) if line["event"] == "serving metrics"][-1]


async def get(address, path):
    def fetch():
        try:
            response = _DIRECT.open(f"http://{address}{path}", timeout=60)
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode()

    return await asyncio.to_thread(fetch)
