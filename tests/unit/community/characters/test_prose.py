from random import Random

import pytest

from rollkeeper.games.schemes.prose import find_commands

pytestmark = pytest.mark.rules("SC-0")

STRIKE = "action Destruction against Moth"
PROSE = "The roof gives way, and Cinder Jack *laughs*.\n\n"
LONGEST_POST = 32_000


@pytest.mark.parametrize(
    "ending",
    [
        "**Action: Destruction against Moth**",
        "__ACTION: Destruction against Moth!__",
        "***Action: Destruction against Moth.***",
        "**_Action:_ Destruction against *Moth***",
        "** Action: Destruction against Moth **",
        "**Action:** Destruction against Moth",
        "**Action**: Destruction against Moth",
        "**Action: **Destruction against Moth",
        "**Action:**Destruction against Moth\nHe grins.",
        "**Action:** **Destruction** against **Moth**",
        "**Action:**\nDestruction against Moth\nHe grins.",
        "**Action: Destruction against** Moth",
        "**Action Destruction against Moth**",
        "**Action: Destruction\r\nagainst Moth**",
        "**Action: Destruction against\nMoth!**",
        "**Burn!\nAction: Destruction against Moth\nTake that!**",
        "**Action: Destruction against ~~Blaze~~ Moth**",
        "**Action\\: Destruction against [Moth](https://example.org/moth)**",
        "**Action: Destruction against Moth** **BOOM!** He grins.",
        "Oh, f**k. **Action: Destruction against Moth**",
        "- **Action: Destruction against Moth**",
        "~~~\n**Action: Destruction against Moth**",
        "[B][COLOR=#ff0000][size=5]Action: Destruction against Moth[/size][/COLOR][/B]",
        "[b]Action: Destruction [/b][color=red][b]against Moth[/b][/color]",
        "He say[s] it`s over. [b]Action: Destruction against Moth[/b] It`s so.",
        "[center][b]Action: Destruction against Moth",
        '<STRONG class="x" title="a > b">Action:&nbsp;Destruction against M&#111;th</STRONG>',
        "<p><b>Action: Destruction<br />\nagainst <em>Moth</em></b></p>",
        "<p><b>Action:</b> Destruction against Moth</p><p>He grins.</p>",
        '<div>\n\n    <span style="font-weight: 700">Action: Destruction against Moth</span>\n</div>',
        "[b]Action:[/b] <i>Destruction</i> against **Moth**\u200b",
    ],
)
def test_a_bold_command_is_found_in_any_markup(ending):
    assert find_commands(PROSE + ending) == STRIKE


@pytest.mark.parametrize(
    "hidden",
    [
        "> **OPPOSE**",
        "> She said\n**OPPOSE**",
        "> She said\n> > long ago\nand again\n**OPPOSE**",
        "- > **OPPOSE**",
        "> one\n[quote]\n\n[b]OPPOSE[/b][/quote]",
        "[quote=Bo][quote]x[/quote][b]OPPOSE[/b][/quote]",
        '[QUOTE="[Null] Hand, post: 3"]\n> x\n\n**OPPOSE**\n[/QUOTE]',
        "[quote author=Bo date=1][code][/quote][/code][b]OPPOSE[/b][/quote]",
        "[quote][b]OPPOSE[/quote]",
        "It`s [quote]it`s [b]OPPOSE[/b][/quote]",
        "<blockquote cite='x'><blockquote>x</blockquote><b>OPPOSE</b></blockquote>",
        '<aside class="quote no-group"><div><b>OPPOSE</b></div><blockquote>x</blockquote></aside>',
        '<div class="quote"><div>Bo:</div><b>OPPOSE</b></div>',
        "`**OPPOSE**`",
        "``a ` **OPPOSE**``",
        "**`OPPOSE`**",
        "```text\n\n**OPPOSE**\n```",
        "~~~~\n~~~\n**OPPOSE**\n~~~~",
        "    **OPPOSE**",
        "[code][b]OPPOSE[/b][/code]",
        "<pre><code><b>OPPOSE</b></code></pre>",
        "<b><code>OPPOSE</code></b>",
        "<!-- <b>OPPOSE</b> -->",
        "~~**OPPOSE**~~",
        "**~~OPPOSE~~**",
        "[s][b]OPPOSE[/b][/s]",
        "<del><b>OPPOSE</b></del>",
        "\\*\\*OPPOSE\\*\\*",
        "&lt;b&gt;OPPOSE&lt;/b&gt;",
        '<b style="font-weight:normal">OPPOSE</b>',
    ],
)
def test_what_is_quoted_code_struck_or_not_bold_is_passed_over(hidden):
    assert find_commands(f"{PROSE}{hidden}") == ""
    assert find_commands(f"{PROSE}{hidden}\n\n**SUPPORT**") == "support"


@pytest.mark.parametrize("opener", ["[quote=Bo]", "<blockquote>", "```\n", "[code]"])
def test_a_quotation_or_code_left_open_hides_the_rest(opener):
    assert find_commands(f"**SUPPORT**\n{opener}\n\n**OPPOSE**") == "support"


@pytest.mark.parametrize(
    "post",
    [
        "",
        "**BOOM!**",
        "**Support the troops**",
        "**Support as best you can**",
        "**Action stations**",
        "**Action** stations",
        "Time for **action**, he said.",
        "**Arrive at dawn, he said.**",
        "**Arrive Tuesday, he said.**",
        "They **arrive** too late.",
        "His **name** is Jack.",
        "**Found you!**",
        "**Vote for me**",
        "I will think about it.\nSUPPORT",
    ],
)
def test_other_words_are_no_command(post):
    assert find_commands(post) == ""


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("SUPPORT", "support"),
        ("Oppose AS Dr. Tock!", "oppose as Dr. Tock"),
        ("accept.", "accept"),
        ("DECLINE as Moth", "decline as Moth"),
        ("VOTE 2", "vote 2"),
        ("Arrive opposing", "arrive opposing"),
        ("Arrive The Syndicate", "arrive The Syndicate"),
        ("Arrive: at Dawn", "arrive at Dawn"),
        ("Side: Night Watch", "side Night Watch"),
        ("Found: The Syndicate", "found The Syndicate"),
        ("NAME:Night Watch", "name Night Watch"),
        ("Fallback: A, B", "fallback A, B"),
        ("Teammates: Moth; Blaze", "teammates Moth, Blaze"),
        ("Action: Speed against Dr. X_Ray*", "action Speed against Dr. X_Ray*"),
        ("Action: Speed against [Null] <Hand>", "action Speed against [Null] <Hand>"),
        ("Action: Speed against !!!", "action Speed against !!!"),
        ("Action: Sped against Moth", "action Sped against Moth"),
    ],
)
@pytest.mark.parametrize("form", ["{}", "> Who is in?\n\n{}", "So. **{}**", "So. [b]{}[/b]", "So. <b>{}</b>"])
def test_each_command_works_alone_or_in_bold(typed, line, form):
    assert find_commands(form.format(typed)) == line


@pytest.mark.parametrize(
    "form",
    [
        "{0}\n{1}",
        "{0}; {1}",
        "**{0}**\n{1}",
        "So. **{0}; {1}**",
        "So. **{0}\n{1}**",
        "So. **{0}** and then **{1}**",
        "So. **{0}****{1}**",
        "So. <b>{0}<br>{1}</b>",
        "So. [b]{0}[/b][b]{1}[/b]",
        "So. **{0}** **{1}** Again: **{0}!**",
    ],
)
def test_several_commands_are_given_in_order_and_once_each(form):
    post = form.format("Action: take opening", "Action: Destruction against Moth")
    assert find_commands(post) == f"action take opening; {STRIKE}"


def test_two_bold_labels_may_share_a_line():
    assert find_commands("So. **Action:** take opening; **Action:** Destruction against Moth") == (
        f"action take opening; {STRIKE}"
    )


def test_words_after_a_semicolon_are_neither_lost_nor_made_a_command():
    assert find_commands("**Action: take opening; leave**") == "action take opening, leave"


@pytest.mark.parametrize(
    ("post", "line"),
    [
        ("[SCHEME] The Heist", "host scheme The Heist"),
        ("## The Heist [megascheme]\nGoal: gold; fame", "host megascheme The Heist; goal: gold, fame"),
        ("**[Event]** - Flood\n\nWater *rises*.\nFast.", "host event-battle Flood; how: Water rises. Fast."),
        ("[FIGHT] Roof; stakes: pride; As: Moth", "host fight Roof; stakes: pride; as: Moth"),
        ("Now; or never [SCHEME]; Goal: gold", "host scheme Now, or never; goal: gold"),
        (
            "[b][SCHEME] Heist[/b]\nDark night.\n[b]Character:[/b] Moth\n[b]Method[/b]: a tunnel\n[b]Goal:[/b]\ngold",
            "host scheme Heist; goal: gold; how: a tunnel; as: Moth",
        ),
        ("<h1>[SCHEME] Heist</h1><blockquote>Goal: no</blockquote><p>We dig.</p>", "host scheme Heist; how: We dig."),
        ("[SCHEME] Heist\n" + "x" * 600, "host scheme Heist; how: " + "x" * 500),
        ("Re: [SCHEME] Heist\n**OPPOSE**", "oppose"),
        ("> [SCHEME] Heist\n\n**OPPOSE**", "oppose"),
        ("Hello.\n[SCHEME] Heist", ""),
    ],
)
def test_a_tagged_title_hosts_a_game(post, line):
    assert find_commands(post) == line


SCRAPS = [
    *("**", "*", "__", "~~", "`", "```", "~~~", "\\", "\n", "\n\n", "    ", " ", ";", "- ", "> ", "&#", "&#59;", "\0"),
    *("[b]", "[/b]", "[s]", "[quote", "[/quote]", "[url=", "[", "](/", "<b>", "</b>", "<a ", '"', "<!--", "<br>", "9"),
    *(
        "Action:",
        "Action: x,",
        "Arrive ",
        "SUPPORT",
        " as ",
        "Moth",
        "[SCHEME]",
        "Goal:",
        "\u017fupport",
        "**Name**",
        ".",
    ),
]
VERBS = {"support", "oppose", "arrive", "action", "name", "host"}


def is_one_chat_line(line: str) -> bool:
    parts = line.split("; ")[: 1 if line.startswith("host ") else None]
    return not line or (line.isprintable() and all(part.split()[0] in VERBS for part in parts))


def test_any_jumble_of_markup_gives_one_line_of_commands_or_nothing():
    random = Random(0)
    for _ in range(3000):
        post = "".join(random.choices(SCRAPS, k=random.randrange(16)))
        assert is_one_chat_line(find_commands(post)), post


def test_nothing_said_in_a_quotation_is_ever_a_command():
    random = Random(1)
    for _ in range(1000):
        said = "".join(random.choices([scrap for scrap in SCRAPS if scrap != "[/quote]"], k=random.randrange(12)))
        said += " **SUPPORT**"
        assert find_commands(f"[quote]{said}[/quote]") == "", said
        assert find_commands("> " + said.replace("\n", "\n> ")) == "", said


@pytest.mark.parametrize("scrap", ["**a ", "[b]", "[quote]", "<a ", '<a "', "[", "`a``", "&#9", "9", "- ", "\n"])
def test_a_command_is_found_ahead_of_the_longest_run_of_broken_markup(scrap):
    assert find_commands(("**SUPPORT**\n\n&#" + scrap * LONGEST_POST)[:LONGEST_POST]) == "support"
