"""Tests of the shop, each in a new box. Run them with `pytest examples/shop`."""

from pathlib import Path

import pytest

from omabox import expect

SHOP = Path(__file__).with_name("shop")

pytestmark = pytest.mark.box(size="800x600")


@pytest.fixture
def shop(box):
    box.start([SHOP], wait=True)
    return box.widget


def test_removing_an_item_lowers_the_total(shop):
    shop.get("Remove", role="button", nth=1).click()
    expect(shop.get(id="total")).to_have_text("12.50")
    expect(shop.get("Cart").get("Scone")).to_be_hidden()
    expect(shop.get("Remove")).to_have_count(2)


def test_an_order_needs_a_name(shop):
    order = shop.get("Order")
    expect(order).to_be_disabled()
    shop.get("Name").fill("Zoë")
    order.click()
    expect(shop.get(id="status")).to_have_text("Thank you, Zoë")


def test_the_cart_looks_as_it_did(box, shop):
    shop.get("Remove", within="Jam").click()
    shop.get("Gift wrap").check()
    clock = shop.get(id="opened")
    expect(box).to_match_tree("cart", window="shop", mask=[clock])
