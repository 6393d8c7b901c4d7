"""What HTML's and BBCode's tags do to the text inside them."""

import re
from typing import Literal, TypeAlias

Effect: TypeAlias = Literal["bold", "struck", "other", "quotation", "code"]

_NAMES: dict[Effect, str] = {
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
_EFFECTS: dict[str, Effect] = {name: effect for effect, names in _NAMES.items() for name in names.split()}
# Anything else in brackets is text, as in the name `[Null] Hand`.
KNOWN = frozenset({"br", *BLOCKS, *_EFFECTS})

_CLASS = re.compile(r"""\bclass\s*+=\s*+(?:"([^"]*+)|'([^']*+)|(\S++))""")
_QUOTATION_CLASSES = {"quote", "bbcode_quote", "bbcodeblock--quote", "gmail_quote", "ipsquote", "onebox"}
_WEIGHT = re.compile(r"font-weight\s*+:\s*+(\w++)")
_BOLD_WEIGHTS = {"bold", "bolder", "600", "700", "800", "900"}


def effect_of(name: str, attributes: str) -> Effect:
    """Takes both in lower case."""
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
