"""Works every enabled control on show in the toolkits' demo programs by name, and checks each with an oracle.

    python -m benchmarks.sweep [--verbose] [TOOLKIT or PROGRAM...]

It needs gcc, python3-gi, and Debian's gtk-3-examples, gtk-4-examples, libadwaita-1-examples and qtbase5-examples.

The controls are those of omabox's snapshot of each page. A field gets a text, a slider or a spin button another
number, and a drop-down another option. A check box, a switch or a toggle button is turned over and back. Everything
else is clicked, but only three rows of each list. A tab that shows new controls leads to another page.

The oracle shares no code with omabox. `reader.py` reads each control's state over AT-SPI before and after, and
`witness.c`, preloaded into the program, logs which widget the toolkit gave each press and click to. For each toolkit,
one click is first misaimed on purpose, and the sweep stops unless the oracle catches it.

worked          omabox returned, the control got the click or has the value, and no other control was pressed.
false success   omabox returned, and that is not so. It is never tried again.
refused         omabox raised an error. If other controls had been worked before, the program is restarted and the
                second try counts, since what they left open may be a good reason. The table counts these restarts.
unchecked       The snapshot names no option to choose, or the oracle cannot find the control. This is a failure.
vetoed          omabox raised an error, and the program is the cause. The control emitted its signal for a click and
                still lacks the state; or its own action does not give it the state either; or it does not take the
                same text or number from the oracle. This is listed, and counts neither way.

The oracle cannot see a control that the snapshot leaves out or wrongly calls disabled, a state that the toolkit
itself misreports over AT-SPI, what a button's handler does, or which column of a selected GTK row was clicked. Of a
password it checks only the length. A snapshot does not say which options of a drop-down open a submenu, and choosing
one counts as refused. What is scrolled out of view, or inside a menu or a dialog that a click opens, is not swept.
"""
