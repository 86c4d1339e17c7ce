"""SUPER+C and SUPER+V as Omarchy 4 has them for a window that is no terminal: it is sent Ctrl and the letter."""

CLIPBOARD_BINDS = """
for _, letter in ipairs({"C", "V"}) do
  local function send(state) hl.dispatch(hl.dsp.send_key_state({mods = "CTRL", key = letter, state = state})) end
  hl.unbind("SUPER + " .. letter)
  hl.bind("SUPER + " .. letter, function()
    send("down")
    hl.timer(function() send("up") end, {timeout = 50, type = "oneshot"})
  end)
end
""".replace("\n", " ")
