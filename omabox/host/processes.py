"""What /proc says of a process. Routine commands load this, so it imports little."""

import os


class ProcessStat:
    """The fields of /proc/PID/stat that omabox uses. See proc_pid_stat(5)."""

    def __init__(self, text: str) -> None:
        # The name may itself hold spaces and parentheses.
        head, _, tail = text.rpartition(")")
        fields = tail.split()
        self.name = head.partition("(")[2]
        self.has_ended = fields[0] in ("Z", "X")
        self.parent = int(fields[1])
        self.group = int(fields[2])
        self.foreground_group = int(fields[5])
        self.start_time = int(fields[19])


def live_process(pid: int) -> ProcessStat | None:
    """Return what is known of a process, or None if it has ended."""
    try:
        with open(f"/proc/{pid}/stat", errors="replace") as file:
            process = ProcessStat(file.read())
    except OSError:
        return None
    return None if process.has_ended else process


def start_time(pid: int) -> int | None:
    """Return when a process started. With its pid, that tells it from any other."""
    process = live_process(pid)
    return process.start_time if process else None


def ancestors() -> list[tuple[int, str]]:
    """Return the pid and name of each ancestor, from the parent up."""
    chain = []
    pid = os.getppid()
    while process := live_process(pid):
        chain.append((pid, process.name))
        pid = process.parent
    return chain
