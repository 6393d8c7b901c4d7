from functools import reduce
from types import SimpleNamespace

import pytest

from rollkeeper.commands.draft import Draft
from rollkeeper.commands.facts import LABELS
from rollkeeper.community.features import decider_for
from rollkeeper.community.state import COMMUNITY
from rollkeeper.community.wallets import (
    DECIDE_AGAIN,
    WALLETS,
    Wallet,
    buy,
    credit,
    evolve,
    payments,
    pooled,
    require_sole_spender,
    reverse,
    tell_shop,
    tell_wallet,
    wear,
)
from rollkeeper.engine.refusal import Refusal
from rollkeeper.messages import plain, spans
from rollkeeper.v1.league_pb2 import GameVoided, Ruling, WalletClosed, WinningsReversed
from rollkeeper.v1.lobby_pb2 import WinningsCredited
from rollkeeper.v1.shop_pb2 import Clothing, Shop
from rollkeeper.v1.table_pb2 import Paid, Person
from tests.support.features import decided

SHOP = Shop(clothing=[Clothing(name=n, price=p) for n, p in [("Bow Tie", 30), ("Bow", 20), ("Top Hat", 90)]])


def paid(wallet, code, coins):
    return reduce(evolve, credit(wallet, WinningsCredited(code=code, coins=coins)), wallet)


def owning(*names, coins=100):
    return reduce(lambda wallet, name: evolve(wallet, buy(wallet, SHOP, name)), names, paid(Wallet(), "GAME1", coins))


@pytest.mark.rules("SS-21", "SS-22")
def test_winnings_add_up_and_each_game_pays_once_even_after_its_coins_are_spent():
    assert paid(paid(owning("top hat"), "GAME1", 100), "GAME2", 5).coins == 15


@pytest.mark.rules("G-13")
@pytest.mark.parametrize(("typed", "name"), [("BOW", "Bow"), ("bow-t", "Bow Tie"), ("tóp", "Top Hat")])
def test_a_piece_is_named_exactly_or_by_a_unique_prefix(typed, name):
    assert buy(owning(), SHOP, typed).clothing.name == name


@pytest.mark.rules("SS-22")
def test_the_last_coin_can_be_spent():
    assert owning("top hat", coins=90).coins == 0


@pytest.mark.rules("SS-22")
@pytest.mark.parametrize(
    ("typed", "answer"),
    [
        ("top hat", "The Top Hat costs 90 coins, and you have 80. Win 10 more."),
        ("bow", "You own the Bow already."),
        ("bo", '"bo" could be Bow Tie or Bow.'),
        ("???", 'The shop has no "???".'),
    ],
)
def test_a_purchase_that_cannot_be_made_is_refused_with_the_reason(typed, answer):
    with pytest.raises(Refusal) as refused:
        buy(owning("bow"), SHOP, typed)
    assert answer in plain(spans(refused.value.words), 0)


@pytest.mark.rules("SS-22")
def test_one_owned_piece_is_worn_at_a_time_or_none():
    wallet = owning("bow", "bow tie")
    for typed, worn in [("bow", SHOP.clothing[1]), ("bow tie", SHOP.clothing[0]), ("Nothing", None)]:
        wallet = evolve(wallet, wear(wallet, typed))
        assert wallet.wearing == worn
    with pytest.raises(Refusal, match="unknown_name"):
        wear(wallet, "top hat")


def test_the_wallet_and_the_shop_show_what_is_owned_and_worn():
    wallet = evolve(owning("bow", "bow tie"), wear(owning("bow"), "bow"))
    assert "You have 50 coins. Your clothing: Bow (worn), Bow Tie." in plain(spans(tell_wallet(wallet)), 0)
    assert "Bow (yours), Bow Tie (yours), Top Hat (90)." in plain(spans(tell_shop(SHOP, wallet)), 0)


def voided(wallet, code):
    return reduce(evolve, reverse(wallet, WinningsReversed(code=code)), wallet)


def test_a_void_games_coins_are_taken_back_once_even_if_they_are_spent():
    wallet = voided(voided(owning("top hat"), "GAME1"), "GAME1")
    assert "You owe 90 coins" in plain(spans(tell_wallet(wallet)), 0)
    assert (wallet.owns(SHOP.clothing[2]), paid(wallet, "GAME2", 100).coins) == (True, 10)


def test_a_game_that_is_voided_before_it_pays_never_pays():
    assert paid(voided(Wallet(), "GAME1"), "GAME1", 100).coins == 0


def test_linked_people_have_one_balance_and_one_wardrobe():
    former = evolve(owning("bow", "bow tie"), wear(owning("bow"), "bow"))
    whole = pooled(owning("bow"), former)
    assert (whole.coins, len(whole.owned), whole.wearing.name) == (130, 2, "Bow")
    assert pooled(evolve(Wallet(), wear(whole, "bow tie")), former).wearing.name == "Bow Tie"
    assert pooled(evolve(Wallet(), wear(whole, "nothing")), former).wearing is None


def test_only_one_of_a_persons_streams_can_spend():
    closed = evolve(Wallet(), WalletClosed())
    require_sole_spender(Wallet(), [closed])
    for own, others in [(closed, []), (Wallet(), [closed, Wallet()])]:
        with pytest.raises(Refusal, match="just_linked"):
            require_sole_spender(own, others)


def shopping(**wallets):
    by_stream = {f"member:{person}": wallet for person, wallet in wallets.items()}
    return {WALLETS: by_stream, COMMUNITY: SimpleNamespace(shop=lambda: SHOP), LABELS: {}}


def closing(wallet, command):
    draft = Draft(command, 0, 0, None, None)
    decider_for(command)(draft, wallet)
    return draft


def test_a_purchase_spends_a_former_wallets_coins_and_closes_it_in_the_same_commit():
    former = owning("bow")
    draft = decided(Wallet(), "buy bow tie", facts=shopping(Ana=Wallet(), old=former, older=Wallet(closed=True)))
    assert "you have 50 coins left" in plain(draft.reply.message.spans, 0)
    [close] = draft.alongside
    closed = closing(former, close)
    assert (close.stream, closed.events, closed.effects) == ("member:old", [WalletClosed()], [])
    assert [effect for effect, *_ in closing(owning("bow", "bow tie"), close).effects] == [DECIDE_AGAIN]


def test_a_purchase_on_the_stream_of_someone_who_has_just_been_merged_is_refused():
    with pytest.raises(Refusal, match="just_linked"):
        decided(owning(), "buy bow", facts=shopping(new=Wallet(), Ana=owning()))


def test_a_game_pays_people_but_not_bots_and_its_void_reverses_their_shares():
    shares = [Paid.Share(person=Person(id="ana"), coins=5), Paid.Share(person=Person(id="bot-1", bot=True), coins=5)]
    [won] = payments(Paid(community="club", shares=shares), "game:K7QF2")
    [taken] = payments(GameVoided(ruling=Ruling(code="K7QF2"), shares=shares[:1]), "league:club")
    assert (won.stream, won.credit.code, won.credit.coins) == ("member:ana", "K7QF2", 5)
    assert (taken.stream, taken.league.reverse.code, taken.league.reverse.community) == ("member:ana", "K7QF2", "club")
