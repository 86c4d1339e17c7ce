"""The results as Markdown."""

from benchmarks.miniwob.scoring import Episode, Task

TARGET_BY_NAME = 100
TARGET_IN_ALL = 120


def line(episode: Episode) -> str:
    """Describe an episode in one line."""
    reward = "no reward" if episode.reward is None else f"reward {episode.reward:.3g}"
    facts = [f"{episode.task}, seed {episode.seed}: {reward}"]
    if not episode.is_solved:
        facts += ["UNSOLVED", episode.instruction, episode.remark]
    facts += [f"FALSE SUCCESS: {each}" for each in episode.record.false_successes]
    return "; ".join(fact for fact in facts if fact)


def _episodes(tasks: list[Task]) -> list[Episode]:
    return [episode for task in tasks for episode in task.episodes]


def _solved(tasks: list[Task]) -> list[Task]:
    return [task for task in tasks if task.is_solved]


def _solved_by_name(tasks: list[Task]) -> list[Task]:
    return [task for task in _solved(tasks) if not task.used_pixels]


def markdown(tasks: list[Task]) -> str:
    """Return the table of totals, the tasks in each of its smaller rows, and every episode that went wrong."""
    episodes, by_name = _episodes(tasks), _solved_by_name(tasks)
    groups = {
        "By name, after a look at a picture": [task for task in by_name if task.used_picture],
        "By name, with a DOM id": [task for task in by_name if task.used_id],
        "Solved by pixel": [task for task in _solved(tasks) if task.used_pixels],
        "Unsolved": [task for task in tasks if not task.is_solved],
    }
    totals = {
        "Tasks": len(tasks),
        "Solved": len(_solved(tasks)),
        "Solved by name": len(by_name),
        **{title: len(group) for title, group in groups.items()},
        "Episodes": len(episodes),
        "Episodes solved": sum(episode.is_solved for episode in episodes),
        "Actions checked": sum(episode.record.actions for episode in episodes),
        "False successes": sum(len(episode.record.false_successes) for episode in episodes),
    }
    lines = ["| What | Count |", "|---|---|"]
    lines += [f"| {title} | {count:,} |" for title, count in totals.items()]
    lines.append("")
    lines += [f"- {title}: {', '.join(task.name for task in group)}" for title, group in groups.items() if group]
    lines += [f"- {line(episode)}" for episode in episodes if not episode.is_solved or episode.record.false_successes]
    return "\n".join(lines)


def meets_target(tasks: list[Task], *, is_whole_suite: bool) -> bool:
    """Return whether the run passes. A run of chosen tasks must solve them all, and no run may have a false success."""
    if any(episode.record.false_successes for episode in _episodes(tasks)):
        return False
    if not is_whole_suite:
        return all(task.is_solved for task in tasks)
    return len(_solved(tasks)) >= TARGET_IN_ALL and len(_solved_by_name(tasks)) >= TARGET_BY_NAME
