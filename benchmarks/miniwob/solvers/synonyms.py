"""The vocabulary of `click-checkboxes-soft`, grouped by meaning. It stands in for a model's knowledge of English."""

MEANINGS = """
actual genuine real
adore favor like love
afraid fearful frightened panicked scared terrified
aged archaic old
amusing comical funny humorous laughable
angry furious irritated mad
answer reply response
appetizing delectable delicious savory
assassinate kill murder
automobile car vehicle
begin initiate launch start
big enormous gigantic huge large
brave courageous fearless
bunnies bunny rabbit
calm mild peaceful quiet serene
camouflage conceal hide
carve chop cut slice
cease end finish halt stop
cheerful delighted gleeful happy joyful
chubby fat fleshy plump
corrupt depraved evil immoral sinful wicked
crimson red scarlet vermillion
despise detest dislike hate loathe
dull dumb stupid unwise
erroneous incorrect mistaken wrong
fire flame
home house
keep maintain preserve retain sustain
little mini petite small tiny
miserable sad sorrowful tragic unhappy
odd peculiar strange unusual weird
pig pork swine
television tv
"""


def _stem(word: str) -> str:
    return word.lower().removesuffix("s")


def are_similar(first: str, second: str) -> bool:
    """Return whether two words mean about the same."""
    stems = {_stem(first), _stem(second)}
    return len(stems) == 1 or any(stems <= set(map(_stem, line.split())) for line in MEANINGS.splitlines())
