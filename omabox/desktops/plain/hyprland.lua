hl.config({
  general = {
    gaps_in = 5,
    gaps_out = 10,
    border_size = 2,
    layout = "dwindle",
    col = { active_border = "rgb(7aa2f7)", inactive_border = "rgb(414868)" },
  },
  decoration = { rounding = 0, blur = { enabled = false }, shadow = { enabled = false } },
  dwindle = { preserve_split = true, force_split = 2 },
  misc = {
    background_color = "rgb(13141c)",
    disable_hyprland_logo = true,
    disable_splash_rendering = true,
    focus_on_activate = true,
  },
})

-- Apps that ask to be maximised would cover the others.
hl.window_rule({ match = { class = ".*" }, suppress_event = "maximize" })
-- A portal's dialog would be tiled if its app names no parent, and a tile may be too narrow for it.
hl.window_rule({ match = { class = "[Xx]dg-desktop-portal-gtk" }, float = true })

-- The same keys as in Omarchy.
hl.bind("SUPER + Return", hl.dsp.exec_cmd("foot"))
hl.bind("SUPER + W", hl.dsp.window.close())
hl.bind("SUPER + T", hl.dsp.window.float({ action = "toggle" }))
hl.bind("SUPER + F", hl.dsp.window.fullscreen())
for _, direction in ipairs({ "left", "right", "up", "down" }) do
  hl.bind("SUPER + " .. direction, hl.dsp.focus({ direction = direction }))
end
for workspace = 1, 9 do
  -- By position, since some layouts have their digits behind Shift.
  local key = "code:" .. (workspace + 9)
  hl.bind("SUPER + " .. key, hl.dsp.focus({ workspace = workspace }))
  hl.bind("SUPER + SHIFT + " .. key, hl.dsp.window.move({ workspace = workspace }))
end
hl.bind("SUPER + mouse:272", hl.dsp.window.drag(), { mouse = true })
hl.bind("SUPER + mouse:273", hl.dsp.window.resize(), { mouse = true })
