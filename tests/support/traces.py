"""Reading a box's trace, with its pictures."""

import io

from PIL import Image

from omabox.trace import pictures, store


def complete_steps(box):
    """Return the steps, once their pictures, logs and trees have arrived."""
    trace = store.find(box.record.id)
    trace.await_evidence()
    return trace.steps()


def last_step(box, kind):
    return [step for step in complete_steps(box) if step.kind == kind][-1]


def picture(box, number, screen=0):
    """Put a picture together from its patches, as the page does."""
    for file in pictures.read(store.find(box.record.id)):
        if file[0].number <= number <= file[-1].number:
            shown = [each.screens[screen] for each in file if each.number <= number]
            image = Image.new("RGB", (shown[-1].width, shown[-1].height))
            for patch in (patch for each in shown for patch in each.patches):
                image.paste(Image.open(io.BytesIO(patch.png)), (0, patch.top))
            return image
    raise AssertionError(f"the trace has no picture {number}")


def all_text(box):
    return "".join(path.read_text() for path in store.find(box.record.id).folder.glob("steps-*"))
