"""A Tk form with a keypad, which has no accessible tree. Its argument is `light` or `dark`."""

import json
import sys
import tkinter as tk

FIELDS = {
    "First name": "Ada",
    "Last name": "Lovelace",
    "Email": "ada@example.org",
    "Phone": "555 0142",
    "Street": "12 Mill Lane",
    "City": "Leeds",
    "Postcode": "",
    "Country": "",
    "Company": "",
    "Quantity": "3",
    "Unit price": "19.99",
    "Notes": "",
}


def report(*event):
    print("EVENT", json.dumps(event), "END", flush=True)


def press(label):
    status["text"] = f"Pressed {label}"
    report("pressed", label)
    if label == "Approve":
        report("address", entries["City"].get(), entries["Postcode"].get())


def button(parent, label):
    return tk.Button(parent, text=label, command=lambda: press(label))


theme = sys.argv[1]
root = tk.Tk()
root.title(f"Order form, {theme}")
if theme == "dark":
    root.tk_setPalette(background="#1a1b26", foreground="#c0caf5")

tk.Label(root, text="Order 4711: 3 items").grid(row=0, columnspan=2, pady=6)
entries = {}
for row, (label, value) in enumerate(FIELDS.items(), 1):
    tk.Label(root, text=label).grid(row=row, column=0, sticky="w", padx=6)
    entry = entries[label] = tk.Entry(root)
    entry.insert(0, value)
    entry.grid(row=row, column=1, padx=6, pady=1)

keypad = tk.Frame(root)
keypad.grid(row=20, columnspan=2, pady=6)
for digit in range(10):
    button(keypad, str(digit)).grid(row=digit // 5, column=digit % 5)

buttons = tk.Frame(root)
buttons.grid(row=21, columnspan=2)
for label in ("Cancel", "Approve"):
    button(buttons, label).pack(side="left")
status = tk.Label(root, text="Nothing was pressed")
status.grid(row=22, columnspan=2, pady=6)

root.after_idle(report, "ready")
root.mainloop()
