"""Reading any mix of Markdown, BBCode and HTML in one pass.

A parser for any one of them mangles the other two, and `html.parser` takes quadratic time over unfinished tags.
No pattern here scans past the place where it could next begin, unless what it scanned is then skipped.
"""

import html
import re
from bisect import bisect_left, bisect_right
from typing import Literal, TypeAlias

from rollkeeper.games.schemes.prose.page import PostText, PostTextBuilder

TagEffect: TypeAlias = Literal["bold", "struck", "other", "quotation", "code"]

_NAMES: dict[TagEffect, str] = {
    "bold": "b strong bold",
    "struck": "s del strike",
    "quotation": "quote blockquote q",
    "code": "code pre tt kbd samp icode noparse plain php script style textarea",
    "other": "a abbr big cite color colour em email font glow highlight i img ins ispoiler mark mention shadow size "
    "small span sub sup u url user wbr",
}
BLOCKS = frozenset(
    re.findall(
        r"\S+",
        "* align article aside body center centre dd details div dl dt figure footer h1 h2 h3 h4 h5 h6 header heading "
        "hr html indent justify left li list ol p right section spoiler summary table tbody td th thead tr ul",
    )
)
_EFFECTS: dict[str, TagEffect] = {name: effect for effect, names in _NAMES.items() for name in names.split()}
# Anything else in brackets is text, as in the name `[Null] Hand`.
KNOWN = frozenset({"br", *BLOCKS, *_EFFECTS})

_CLASS = re.compile(r"""\bclass\s*+=\s*+(?:"([^"]*+)|'([^']*+)|(\S++))""")
_QUOTATION_CLASSES = {"quote", "bbcode_quote", "bbcodeblock--quote", "gmail_quote", "ipsquote", "onebox"}
_WEIGHT = re.compile(r"font-weight\s*+:\s*+(\w++)")
_BOLD_WEIGHTS = {"bold", "bolder", "600", "700", "800", "900"}


def effect_of(name: str, attributes: str) -> TagEffect:
    """Find what a tag does to the text inside it. Both arguments are in lower case."""
    effect = _EFFECTS.get(name, "other")
    if effect in ("quotation", "code", "struck"):
        return effect
    classes = _CLASS.search(attributes)
    if classes and not _QUOTATION_CLASSES.isdisjoint("".join(classes.groups("")).split()):
        return "quotation"
    if "line-through" in attributes or "bbcode-s" in attributes:
        return "struck"
    # Text pasted from a word processor can be wrapped whole in a `<b>` of normal weight.
    if weight := _WEIGHT.search(attributes):
        return "bold" if weight[1] in _BOLD_WEIGHTS else "other"
    return "bold" if "bbcode-b" in attributes else effect


_ADDRESS = r"\]\((?:https?:|/)[^()\s]*+\)"
_TOKEN = re.compile(
    rf"""(?P<newline>\n)
    | (?P<escape>\\[!-/:-@\[-`{{-~]|\\(?=\n))
    | (?P<entity>&\#?\w{{1,32}};)
    | (?P<ticks>`++)
    | (?P<emphasis>\*++|_++|~++)
    | (?P<comment><!--)
    | (?P<link>\[(?=[^\[\]\n]*+{_ADDRESS})|{_ADDRESS})
    | (?P<tag></?[a-z][a-z0-9]*+(?:[\s/](?:"[^"<]*+"|[^<>])*+)?>
        | \[/?(?:[a-z][a-z0-9]*+|\*)(?:[=:\ ][^\[\]\n]*+)?\]
        # Its attributes may hold anything, and are hidden with the rest of it.
        | \[quote(?=[=\ ]) | <blockquote(?=\s))
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TAG = re.compile(r"([<\[])(/?)(\w+|\*)(.*)", re.DOTALL)
_CLOSING_TAG = re.compile(r"[<\[]/[a-zA-Z]")
_LINE_END = re.compile(r"\r\n?|[\x85\u2028\u2029]")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*+\n)++")
_SPACE_TO_LINE_END = re.compile(r"[ \t]*+\n")
_BULLETS = re.compile(r"[^\S\n]*+(?:(?:[-+*]|\d{1,3}[.)])[ \t]++)*+")
_HEADING = re.compile(r"#{1,6}[ \t]++")
_RULE = re.compile(r"[-*_= \t]{3,}+")
_FENCE = re.compile(r"`{3,}+(?=[^`]*+$)|~{3,}+")
_BLOCK_START = re.compile(r"\s*+(?:<(?:p|div|h[1-6]|hr|ul|ol|table)\b|\[quote|<blockquote|<aside)", re.IGNORECASE)
_CODE_SPAN_LIMIT = re.compile(r"\n[ \t]*+(?=\n|>|\[/?quote|</?blockquote)", re.IGNORECASE)


def render(post: str) -> PostText:
    post = _LINE_END.sub("\n", post).lstrip("\ufeff")
    return _Scanner(_BLANK_LINES.sub("\n\n", post)).scan()


class _Scanner:
    def __init__(self, post: str) -> None:
        self._post = post
        self._at = 0
        self._page = PostTextBuilder()
        # The tag that began the quotation being passed over, and how many of that tag are open.
        self._quotation_tag = ""
        self._quotation_depth = 0
        self._in_quoted_line = False
        self._quotation_runs_on = False
        self._after_blank_line = True
        self._in_list = False
        self._in_link = False
        self._tildes_can_fence = True
        # Indentation means nothing in HTML or BBCode, nor in a single line of chat.
        self._indent_is_code = "\n" in post.strip() and not _CLOSING_TAG.search(post)
        self._code_span_limits = [*(limit.start() for limit in _CODE_SPAN_LIMIT.finditer(post)), len(post)]
        self._ticks_by_length: dict[int, list[int]] = {}
        for ticks in re.finditer("`+", post):
            self._ticks_by_length.setdefault(len(ticks[0]), []).append(ticks.start())

    def scan(self) -> PostText:
        self._begin_line()
        while token := _TOKEN.search(self._post, self._at):
            self._write(self._post[self._at : token.start()])
            self._at = token.end()
            self._take(token)
        self._write(self._post[self._at :])
        return self._page.finish()

    @property
    def _quoted(self) -> bool:
        return self._in_quoted_line or self._quotation_depth > 0

    def _write(self, text: str) -> None:
        if text and not self._quoted:
            self._page.write(text)

    def _take(self, token: re.Match[str]) -> None:
        text = token[0]
        before = self._post[token.start() - 1] if token.start() else " "
        match token.lastgroup:
            case "newline":
                self._write("\n")
                self._begin_line()
            case "escape":
                self._write(text[1:])
            case "entity":
                self._write(html.unescape(text))
            case "ticks":
                self._code_span(text, before)
            case "emphasis" if not self._quoted:
                self._page.emphasis(text, before, self._post[self._at : self._at + 1] or " ")
            case "comment":
                self._skip_past("-->")
            case "link":
                self._write("" if text == "[" or self._in_link else text)
                self._in_link = text == "["
            case "tag":
                self._tag(text)

    def _begin_line(self) -> None:
        """Handle Markdown's blocks, which are told by how a line begins."""
        end = self._post.find("\n", self._at)
        line = self._post[self._at : end if end >= 0 else None]
        bullets = _BULLETS.match(line)
        assert bullets
        content, listed = line[bullets.end() :], bool(bullets[0].strip())
        indented = line.startswith(("    ", "\t"))
        if not line.strip() or (self._indent_is_code and indented and self._after_blank_line and not self._in_list):
            self._end_block(skip=len(line))
            return
        self._after_blank_line = False
        self._in_list = listed or (self._in_list and line[0].isspace())
        if _RULE.fullmatch(line) and not indented:
            self._end_block(skip=len(line))
        elif (fence := _FENCE.match(content)) and self._skip_fenced(fence[0], len(line)):
            self._end_block(skip=0)
        elif content.startswith(">") and not self._quotation_depth:
            self._page.end_paragraph()
            self._in_quoted_line = True
            self._quotation_runs_on = bool(content.strip("> \t"))
        else:
            heading = _HEADING.match(content)
            # Markdown goes on quoting a paragraph whose later lines have no `>`.
            if not self._quotation_runs_on or (not indented and (heading or listed or _BLOCK_START.match(line))):
                self._in_quoted_line = self._quotation_runs_on = False
            self._at += bullets.end() + (heading.end() if heading else 0)

    def _end_block(self, *, skip: int) -> None:
        self._at += skip
        self._page.end_paragraph()
        self._in_quoted_line = self._quotation_runs_on = False
        self._after_blank_line = True

    def _skip_fenced(self, fence: str, line_length: int) -> bool:
        if fence[0] == "~" and not self._tildes_can_fence:
            return False
        for closer in re.compile(rf"\n[ \t]*+({fence[0]}++)[ \t]*+$", re.M).finditer(
            self._post, self._at + line_length
        ):
            if len(closer[1]) >= len(fence):
                self._at = closer.end()
                return True
        if fence[0] == "~":
            # A lone row of tildes parts two scenes.
            self._tildes_can_fence = False
            return False
        self._at = len(self._post)
        return True

    def _code_span(self, ticks: str, before: str) -> None:
        """Read a code span, keeping its backticks so that it can be an argument but never begins a command."""
        closers = self._ticks_by_length.get(len(ticks), [])
        index = bisect_left(closers, self._at)
        limit = self._code_span_limits[bisect_right(self._code_span_limits, self._at - 1)]
        # After a letter it is somebody's apostrophe.
        if before.isalnum() or index == len(closers) or closers[index] > limit:
            self._write(ticks)
            return
        code = self._post[self._at : closers[index]]
        self._write("`" + code.replace(";", ",").replace("\n", " ") + "`")
        self._at = closers[index] + len(ticks)

    def _skip_past(self, pattern: str) -> None:
        found = re.compile(pattern, re.IGNORECASE).search(self._post, self._at)
        self._at = found.end() if found else len(self._post)

    def _tag(self, text: str) -> None:
        parts = _TAG.fullmatch(text.lower())
        assert parts
        bracket, closing, name, attributes = parts.groups()
        effect = effect_of(name, attributes)
        # `[left hand]` and `[code red]` are words, since a real attribute has a value.
        if name not in KNOWN or (
            bracket == "[" and attributes[:1] == " " and "=" not in attributes and name != "quote"
        ):
            self._write(text)
        elif effect == "code":
            if not closing:
                self._skip_past(rf"</{name}\s*+>" if bracket == "<" else rf"\[/{name}(?::\w++)?\]")
                self._write("\n\n" if name in ("pre", "script", "style") or bracket == "[" else "`…`")
        elif self._quotation_depth:
            if bracket + name == self._quotation_tag:
                self._quotation_depth += -1 if closing else 1
        elif effect == "quotation":
            self._page.end_paragraph()
            self._quotation_tag, self._quotation_depth = bracket + name, int(not closing)
        elif not self._quoted:
            self._lay_out(name)
            if closing:
                self._page.close_tag(name)
            else:
                self._page.open_tag(name, effect)

    def _lay_out(self, name: str) -> None:
        if name in BLOCKS:
            self._page.write("\n\n")
        elif name == "br" and not _SPACE_TO_LINE_END.match(self._post, self._at):
            self._page.write("\n")
