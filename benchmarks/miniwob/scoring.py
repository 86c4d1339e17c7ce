"""When an episode and a task count as solved, and by what means."""

from dataclasses import dataclass, field

# Some pages add up fractions, which come to 1 only within rounding.
FULL_REWARD = 1 - 1e-9
# These pages grade a distance, an angle or a time on a continuous scale, on which whole pixels and a pointer that
# starts outside the target cannot reach 1. The allowance is about a pixel, a few degrees or half a second.
CONTINUOUS_TASKS = {"bisect-angle", "chase-circle", "circle-center", "find-midpoint", "right-angle"}
FULL_CONTINUOUS_REWARD = 0.95


@dataclass
class Record:
    """What a solver asked omabox for in one episode."""

    # The actions that omabox reported as done. The witness has checked each.
    actions: int = 0
    false_successes: list[str] = field(default_factory=list)
    used_pixels: bool = False
    used_picture: bool = False
    used_id: bool = False


@dataclass
class Episode:
    """One task, played on one seed."""

    task: str
    seed: int
    instruction: str
    # The page's raw reward, or None if the solver stopped before the page had ended the episode.
    reward: float | None
    # Why the solver gave up or the page ended the episode, if either said.
    remark: str
    record: Record

    @property
    def is_solved(self) -> bool:
        needed = FULL_CONTINUOUS_REWARD if self.task in CONTINUOUS_TASKS else FULL_REWARD
        return self.reward is not None and self.reward >= needed


@dataclass
class Task:
    """One task, played on every seed."""

    name: str
    episodes: list[Episode]

    @property
    def is_solved(self) -> bool:
        return all(episode.is_solved for episode in self.episodes)

    @property
    def used_pixels(self) -> bool:
        return any(episode.record.used_pixels for episode in self.episodes)

    @property
    def used_picture(self) -> bool:
        return any(episode.record.used_picture for episode in self.episodes)

    @property
    def used_id(self) -> bool:
        return any(episode.record.used_id for episode in self.episodes)
