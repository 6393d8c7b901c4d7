import asyncio

from tests.support.harness import command


async def test_a_link_works_once_and_a_preview_does_not_use_it_up(console):
    link = await console.link("club", "<b>Ana</b>")
    previewer, ana, thief = [await console.visitor() for _ in range(3)]

    offered = await previewer.get(link)
    assert "&lt;b&gt;Ana&lt;/b&gt;" in offered.text
    assert "Set-Cookie" not in offered.headers
    await ana.follow(link)
    assert "Log out" in (await ana.get("/")).text
    refused = await thief.post(link)
    assert (refused.status, "A link works once" in refused.text) == (410, True)


async def test_of_many_who_race_for_a_link_one_gets_in(console):
    link = await console.link("club", "Ana")
    answers = await asyncio.gather(*[(await console.visitor()).post(link) for _ in range(6)])
    assert sorted(answer.status for answer in answers) == [303, 410, 410, 410, 410, 410]


async def test_links_and_sessions_run_out(console, stack):
    ana, link = await console.visitor(await console.link("lapsed", "Ana")), await console.link("lapsed", "Bo")
    for table in ("logins", "sessions"):
        await stack.sql(f"UPDATE {table} SET until = now() WHERE community = 'lapsed'")
    assert (await ana.get(link)).status == 410
    assert "Log out" not in (await ana.get("/")).text


async def test_a_bad_name_does_not_spend_the_link(console):
    link, visitor = await console.link("club"), await console.visitor()
    assert "Give a name of 1 to" in (await visitor.post(link, name=" \n")).text
    await visitor.follow(link, name="Newcomer")
    assert "<bdi>Newcomer</bdi>" in (await visitor.get("/")).text


async def test_a_guest_cannot_become_someone_by_typing_their_name(console):
    await console.visitor(await console.link("named", "Bo"))
    link, guest = await console.link("named"), await console.visitor()
    assert "That name is taken" in (await guest.post(link, name="bo")).text
    await guest.follow(link, name="Bea")
    assert "<bdi>Bo</bdi>" in (await (await console.visitor(await console.link("named", "Bo"))).get("/")).text


async def test_a_guest_cannot_take_a_chat_players_name_or_one_that_looks_like_it(console, forum):
    await forum.do("Alice Moor", "roles")
    link, guest = await console.link(forum.community, granted="staff"), await console.visitor()
    for name in ("Alice Moor", "alice_moor", "\u0410lice M\u043e\u043er", "AIice M00r", "Alice\u200b Moor\u3164"):
        assert "That name is taken" in (await guest.post(link, name=name)).text
    await guest.follow(link, name="Alice Moore")


async def test_of_two_guests_who_race_for_names_that_look_alike_one_gets_in(console, forum):
    guests = [(await console.visitor(), await console.link(forum.community), name) for name in ("Bill", "BiII")]
    answers = await asyncio.gather(*(guest.post(link, name=name) for guest, link, name in guests))
    assert sorted(answer.status for answer in answers) == [303, 422]


async def test_the_consoles_word_that_someone_is_staff_is_not_kept(stack):
    async with stack.room("vouched", platform="web") as web:
        await web.do("Dee", "modlog", staff=True)
        await web.do("Mod", "ban Dee 1d spam", staff=True)


async def test_logging_out_ends_the_session_on_the_server(console):
    ana = await console.visitor(await console.link("club", "Ana"))
    cookies = {cookie.key: cookie.value for cookie in ana.session.cookie_jar}
    assert (await ana.post("/logout", csrf="forged")).status == 403
    assert (await ana.post("/logout")).status == 303
    assert "Log out" not in (await ana.ask("GET", "/", cookies=cookies)).text


async def test_another_site_cannot_log_someone_in(console):
    link, victim = await console.link("club", "Mallory"), await console.visitor()
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"}, {"Origin": "null"}):
        assert (await victim.ask("POST", link, headers=headers)).status == 403


async def test_the_database_holds_no_secret_that_opens_the_console(console, stack):
    link = await console.link("club", "Ana")
    assert not await stack.tables_holding(link.rpartition("/")[2])
    (cookie,) = (await console.visitor(link)).session.cookie_jar
    assert cookie["httponly"]
    assert not await stack.tables_holding(cookie.value)


async def test_the_command_prints_a_link_and_can_log_everyone_out(console, stack):
    _, printed = await command("login", "--as", "Dee", "--operator", env=stack.env)
    dee = await console.visitor(printed.split()[-1])
    assert "Operate" in (await dee.get("/")).text

    status, printed = await command("login", "--community", "nowhere", env=stack.env)
    assert (status, "Name one with --community" in printed) == (1, True)

    await command("login", "--revoke-all", env=stack.env)
    assert "Operate" not in (await dee.get("/")).text
