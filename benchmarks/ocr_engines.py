"""Scores an OCR engine on screenshots of real apps: python -m benchmarks.ocr_engines ENGINE FOLDER

Screenshots that FOLDER lacks are taken first, so that each engine can be given the same ones.
"""

import asyncio
import contextlib
import importlib
import os
import resource
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
from PIL import Image

from omabox import Box, TimedOut
from omabox.elements.ocr import tesseract
from omabox.elements.ocr.reader import OcrReader

Engine = Callable[[Path, float], list[str]]


class Sample(msgspec.Struct):
    command: str
    scales: list[float]
    phrases: list[str]
    dark: bool = False
    held_out: bool = False


def omabox_engine() -> Engine:
    async def run(argv: Sequence[str], env: dict[str, str], given: bytes) -> tesseract.Finished:
        done = subprocess.run(argv, env=os.environ | env, input=given, capture_output=True, check=False)
        return tesseract.Finished(done.returncode, done.stdout, done.stderr)

    return lambda path, scale: [phrase.text for phrase in asyncio.run(OcrReader(run).read(Image.open(path), scale))]


def plain_tesseract() -> Engine:
    def read(path: Path, scale: float) -> list[str]:
        command = ["tesseract", str(path), "stdout", "--psm", "11"]
        done = subprocess.run(command, env=os.environ | tesseract.ENVIRONMENT, capture_output=True, check=True)
        return done.stdout.decode().splitlines()

    return read


def rapid_ocr() -> Engine:
    one_thread = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = importlib.import_module("rapidocr").RapidOCR(params=one_thread | {"Global.use_cls": False})
    return lambda path, scale: list(engine(path).txts or ())


ENGINES = {"omabox": omabox_engine, "tesseract": plain_tesseract, "rapidocr": rapid_ocr}


def take_screenshot(sample: Sample, scale: float, path: Path) -> None:
    size = f"{1280 * scale:.0f}x{800 * scale:.0f}"
    name = f"benchmark-{os.getpid()}"
    with Box.up(name, size=size, scale=scale, desktop="plain", xwayland=True, net="isolated") as box:
        box.start(["sh", "-c", sample.command])
        box.wait_window("class:", timeout=60)
        # A window with a spinner is never still.
        with contextlib.suppress(TimedOut):
            box.wait_still(quiet=1, timeout=5)
        box.shot(window="active").save(path)


def groups_of(phrase: str, sample: Sample) -> list[str]:
    belongs = {
        "all phrases": True,
        "lone digits": len(phrase) == 1 and phrase.isdigit(),
        "dark themes": sample.dark,
        "held out": sample.held_out,
    }
    return [group for group, is_in in belongs.items() if is_in]


def cpu_seconds() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system


def score(engine: Engine, screenshots: list[tuple[Sample, float, Path]]) -> None:
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    began = cpu_seconds()
    for sample, scale, path in screenshots:
        read = Counter(phrase.strip() for phrase in engine(path, scale))
        for phrase, count in Counter(sample.phrases).items():
            for group in groups_of(phrase, sample):
                wanted[group] += count
                found[group] += min(count, read[phrase])
    for group in wanted:
        print(f"{group}: {found[group]} of {wanted[group]}")
    print(f"CPU for a window: {(cpu_seconds() - began) / len(screenshots):.2f} s")
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    print(f"the largest process: {peak // 1024} MB")


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ENGINES:
        sys.exit(f"usage: python -m benchmarks.ocr_engines {'|'.join(ENGINES)} FOLDER")
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    samples = msgspec.toml.decode(Path(__file__).with_name("ocr_windows.toml").read_bytes(), type=dict[str, Sample])
    screenshots = []
    for name, sample in samples.items():
        for scale in sample.scales:
            path = folder / f"{name}-{scale:g}.png"
            if not path.exists():
                take_screenshot(sample, scale, path)
            screenshots.append((sample, scale, path))
    score(ENGINES[sys.argv[1]](), screenshots)


main()
