"""Trying until a picture matches its baseline, and taking a new baseline from a picture that is still."""

import asyncio
import time
from dataclasses import dataclass, replace

from PIL.Image import Image

from omabox.actions.baselines import Compared, CompareShot, Verdict
from omabox.actions.screen import QUIET, Picture, is_caret_sized
from omabox.actions.values import Region
from omabox.elements.retries import comes_true, retry
from omabox.errors import OmaboxError, TimedOut
from omabox.session.handlers.baselines import carets, differences, png_files
from omabox.session.handlers.baselines.png_files import Baseline
from omabox.session.handlers.baselines.sighting import Sighting, Subject
from omabox.session.handlers.registry import redacting_handler
from omabox.session.session import Session
from omabox.system.deadlines import stretched

# Even an action with no time to spare gives a picture this long to be still.
LEAST_REST_TIMEOUT = stretched(2.0)


@dataclass(frozen=True)
class Mismatch:
    seen: Sighting
    masked: list[Region]
    # It is white where the pictures differ.
    changed: Image


@redacting_handler
async def compare_shot(session: Session, action: CompareShot) -> Compared:
    subject = Subject(session, action)
    if action.baseline is None:
        return await _without_a_baseline(subject)
    baseline = await asyncio.to_thread(png_files.decode, action.baseline, action.name)
    mismatch = await _last_mismatch(subject, baseline)
    if not mismatch:
        return Compared(Picture(None, "png", b""), "matched", f"the picture matches {action.name}")
    how = differences.describe(baseline.image, mismatch.seen.image, mismatch.changed)
    if action.update:
        return await _new_baseline(subject, f"the picture differed from {action.name}: {how}")
    result = await _with_picture(mismatch.seen, "differs", f"the picture differs from {action.name}: {how}")
    result.diff = await asyncio.to_thread(
        lambda: png_files.encode(differences.draw(mismatch.seen.image, mismatch.changed, mismatch.masked))
    )
    return result


async def _last_mismatch(subject: Subject, baseline: Baseline) -> Mismatch | None:
    """Compare until the picture matches, and then return None, or until the time is up."""
    mismatch: Mismatch | None = None

    async def matches() -> bool:
        nonlocal mismatch
        seen = await retry(subject.sight, subject.action.timeout)
        mismatch = await _compare(subject, baseline, seen)
        return mismatch is None

    await comes_true(matches, subject.action.timeout)
    return mismatch


async def _compare(subject: Subject, baseline: Baseline, seen: Sighting) -> Mismatch | None:
    # A masked target may have had another size when the baseline was taken, so its place then is ignored too.
    masked = [region for name, now in seen.masks.items() for region in (*now, *baseline.masks.get(name, ()))]
    if masked and differences.hides_everything(masked, seen.image.size):
        raise OmaboxError("the masks cover the whole picture, so nothing would be compared", hint="mask less of it")
    changed = await asyncio.to_thread(differences.changed_pixels, baseline.image, seen.image, masked)
    if baseline.image.size != seen.image.size:
        return Mismatch(seen, masked, changed)
    if not changed.getbbox():
        return None
    if carets.are_few_enough(changed, seen.scale) and (field := await subject.focused_field(seen)):
        changed = await asyncio.to_thread(carets.erased, changed, baseline.image, seen.image, field)
    return Mismatch(seen, masked, changed) if changed.getbbox() else None


async def _without_a_baseline(subject: Subject) -> Compared:
    name = subject.action.name
    if subject.action.update:
        return await _new_baseline(subject, f"{name} was missing, so nothing was compared")
    seen, _ = await _come_to_rest(subject)
    return await _with_picture(seen, "missing", f"{name} is missing")


async def _new_baseline(subject: Subject, summary: str) -> Compared:
    seen, motion = await _come_to_rest(subject)
    if motion:
        raise TimedOut(
            f"{subject.action.name} was not written, since the picture kept changing at {motion}",
            hint="cover what moves with --mask, or raise --timeout",
        )
    return await _with_picture(seen, "taken", summary)


async def _come_to_rest(subject: Subject) -> tuple[Sighting, Region | None]:
    """Wait until nothing but a caret and what is masked has changed for a while. If that fails, say where it moves."""
    timeout = subject.action.timeout
    still = await retry(subject.sight, timeout)
    since = time.monotonic()
    motion = None

    async def has_rested() -> bool:
        nonlocal still, since, motion
        is_long_enough = time.monotonic() - since >= QUIET
        seen = await retry(subject.sight, timeout)
        mismatch = await _compare(subject, Baseline(still.image, still.masks), seen)
        region = differences.bounds(mismatch.changed) if mismatch else None
        # An app that says nothing of its fields may have a caret too.
        if region and not is_caret_sized(region, seen.scale):
            still, since, motion = seen, time.monotonic(), region
            return False
        # A target is measured just after its picture is taken, and may have changed in between.
        masks = {name: list(dict.fromkeys([*still.masks[name], *now])) for name, now in seen.masks.items()}
        still = replace(seen if is_long_enough else still, masks=masks)
        return is_long_enough

    is_still = await comes_true(has_rested, max(timeout, LEAST_REST_TIMEOUT))
    return still, None if is_still else motion


async def _with_picture(seen: Sighting, outcome: Verdict, summary: str) -> Compared:
    image = await asyncio.to_thread(png_files.encode, seen.image, seen.masks)
    return Compared(Picture(seen.view, "png", image), outcome, summary)
