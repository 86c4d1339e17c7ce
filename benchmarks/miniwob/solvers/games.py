"""Guessing, remembering and playing."""

import math
import time
from functools import cache

from benchmarks.miniwob import vision
from benchmarks.miniwob.page import GaveUp, Page
from benchmarks.miniwob.solvers.registry import solves

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
FREE = "."
# How far from the hot spot the pointer is at each signal: at least the first distance, and less than the second.
SIGNALS = {"HOT": (0, 5), "WARM": (5, 10), "COLD": (10, 40), "ICE COLD": (40, math.inf)}
SIMON_BUTTONS = [(48, 100), (103, 100), (48, 156), (103, 156)]
# Simon lights a button every 0.6 s, so a longer pause ends the sequence.
SIMON_PAUSE = 1.2


@solves("ascending-numbers")
def click_in_ascending_order(page: Page) -> None:
    numbers = [int(element.name) for element in page.elements("clickable")]
    page.click(str(min(numbers)))
    # The other numbers are now covered by nameless squares, in the same order.
    covered = [number for number in numbers if number != min(numbers)]
    squares = [element for element in page.elements() if element.role in ("clickable", "graphics-symbol")]
    square_over = dict(zip(covered, squares, strict=True))
    for number in sorted(covered):
        page.click(square_over[number])


@solves("find-greatest")
def find_the_greatest_card(page: Page) -> None:
    numbers = {}
    for card in page.elements("clickable"):
        page.click(card)
        numbers[card] = int(page.text(card))
    page.click(max(numbers, key=lambda card: numbers[card]))
    page.click("Submit")


@solves("generate-number")
def generate_until_a_number_fits(page: Page) -> None:
    wish, limit = page.instruction(r"(less|greater|odd|even)(?: than (\d+))?")

    def fits(number: int) -> bool:
        if limit:
            return number < int(limit) if wish == "less" else number > int(limit)
        return number % 2 == (1 if wish == "odd" else 0)

    page.click("Generate")
    while not fits(int(page.elements("text")[1].name)):
        page.click("Generate")
    page.click("Submit")


@solves("guess-number")
def guess_a_number(page: Page) -> None:
    lowest, highest = map(int, page.instruction(r"(\d+)-(\d+)"))
    while lowest <= highest and not page.is_over():
        guess = (lowest + highest) // 2
        page.fill("", str(guess), role="spinbutton")
        page.click("Submit")
        if "higher" in page.text():
            lowest = guess + 1
        else:
            highest = guess - 1


@solves("hot-cold")
def find_the_hot_spot(page: Page) -> None:
    candidates = [(x, y) for x in range(4, 156) for y in range(54, 172)]
    while candidates:
        probe = candidates[len(candidates) // 2]
        page.move_to(probe)
        signal = next(line for line in page.text().splitlines() if line in SIGNALS)
        if signal == "HOT":
            page.click_at(probe)
            return
        nearest, farthest = SIGNALS[signal]
        candidates = [point for point in candidates if nearest <= math.dist(point, probe) < farthest]
    raise GaveUp("the signals contradict each other")


@solves("simon-says")
def repeat_a_sequence(page: Page) -> None:
    def look() -> list[vision.Colour]:
        picture = page.picture()
        return [vision.colour_at(picture, point) for point in SIMON_BUTTONS]

    unlit = previous = look()
    sequence = []
    last_lit = time.monotonic()
    while time.monotonic() < last_lit + SIMON_PAUSE:
        current = look()
        for button, colour in enumerate(current):
            if colour not in (unlit[button], previous[button]):
                sequence.append(button)
                last_lit = time.monotonic()
        previous = current
    for button in sequence:
        page.click("", role="button", nth=button)


def _marked(board: str, cell: int, mark: str) -> str:
    return board[:cell] + mark + board[cell + 1 :]


def _free_cells(board: str) -> list[int]:
    return [cell for cell, mark in enumerate(board) if mark == FREE]


def _winning_cells(board: str, mark: str) -> list[int]:
    """Return the cells with which a player would complete a line."""
    lines_of = {cell: [line for line in LINES if cell in line] for cell in _free_cells(board)}
    return [
        cell
        for cell, lines in lines_of.items()
        if any(sum(board[each] == mark for each in line) == 2 for line in lines)
    ]


@cache
def _chance_of_winning(board: str, cell: int) -> float:
    """Return the chance that X wins by playing a cell, if O plays well half of the time and else at random."""
    if cell in _winning_cells(board, "x"):
        return 1
    board = _marked(board, cell, "x")
    free, losing = _free_cells(board), _winning_cells(board, "o")
    if not free:
        return 0
    chances = dict.fromkeys(free, 0.0)
    for reply in set(free) - set(losing):
        after = _marked(board, reply, "o")
        chances[reply] = max((_chance_of_winning(after, each) for each in _free_cells(after)), default=0)
    sensible = losing or _winning_cells(board, "x") or free
    return (sum(chances.values()) / len(free) + sum(chances[reply] for reply in sensible) / len(sensible)) / 2


@solves("tic-tac-toe")
def play_tic_tac_toe(page: Page) -> None:
    while not page.is_over():
        cells = page.elements()[1:]
        marks = [set((cell.hint or "").split()) & {"x", "o"} for cell in cells]
        board = "".join(min(mark, default=FREE) for mark in marks)
        chances = {cell: _chance_of_winning(board, cell) for cell in _free_cells(board)}
        page.click(cells[max(chances, key=lambda cell: chances[cell])])
