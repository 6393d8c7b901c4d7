from rollkeeper_local.program import SERVICES
from tests.support.harness import until


async def test_logs_are_json_and_show_no_order_name_or_secret(stack, room):
    await room.start("classic", "Zelphine", "Bo", "Cy")
    await room.do("Zelphine", "ally Bo")
    await room.say("Zelphine", "betray")

    def about_the_orders():
        return [
            line for line in stack.logged("gateway") if (line.get("game"), line.get("command")) == (room.code, "order")
        ]

    await until(lambda: len(about_the_orders()) == 2)
    assert [line["status"] for line in about_the_orders()] == ["accepted", "refused"]
    for service in SERVICES:
        lines = stack.logged(service)
        assert all(line["service"] == service and line["timestamp"] and line["level"] for line in lines)
        for secret in ("Zelphine", "ally Bo", "betray", stack.settings.token, stack.settings.broker_url):
            assert secret not in str(lines)
