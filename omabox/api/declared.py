"""The methods of a box that are just an action's declaration."""

from omabox.actions import commands, network, people, services, transfers
from omabox.actions.desktop import AddScreen, RemoveScreen, RestartShell, Screens, SetScreen, SetTheme
from omabox.actions.input import Click, Drag, FindPointer, HoldButton, HoldKeys, Move, Scroll
from omabox.actions.recording import StartRecording
from omabox.actions.screen import WaitChange, WaitStill
from omabox.actions.windows import (
    CloseWindow,
    FocusWindow,
    Layers,
    MoveWindow,
    ResizeWindow,
    WaitLayer,
    WaitWindow,
    Windows,
)
from omabox.api.methods import method_for


class DeclaredMethods:
    cancel_handover = method_for(people.CancelHandover)
    wait_control = method_for(people.WaitControl)
    takeover = method_for(people.Takeover)
    release = method_for(people.Release)
    keys_to_box = method_for(people.KeysToBox)
    list_files = method_for(transfers.ListFiles)
    get_clipboard = method_for(transfers.GetClipboard)
    set_clipboard = method_for(transfers.SetClipboard)
    clipboard_types = method_for(transfers.ClipboardTypes)
    allow = method_for(network.Allow)
    set_secret = method_for(services.SetSecret)
    get_secret = method_for(services.GetSecret)
    secrets = method_for(services.Secrets)
    notifications = method_for(services.Notifications)
    wait_notification = method_for(services.WaitNotification)
    invoke_notification = method_for(services.InvokeNotification)
    dismiss_notification = method_for(services.DismissNotification)
    tray = method_for(services.Tray)
    wait_tray = method_for(services.WaitTray)
    click_tray = method_for(services.ClickTray)
    tray_menu = method_for(services.TrayMenu)
    click = method_for(Click)
    move = method_for(Move)
    drag = method_for(Drag)
    scroll = method_for(Scroll)
    jobs = method_for(commands.Jobs)
    wait_job = method_for(commands.WaitJob)
    stop_job = method_for(commands.StopJob)
    wait_still = method_for(WaitStill)
    wait_change = method_for(WaitChange)
    wait_window = method_for(WaitWindow)
    wait_layer = method_for(WaitLayer)
    windows = method_for(Windows)
    layers = method_for(Layers)
    focus_window = method_for(FocusWindow)
    close_window = method_for(CloseWindow)
    move_window = method_for(MoveWindow)
    resize_window = method_for(ResizeWindow)
    screens = method_for(Screens)
    add_screen = method_for(AddScreen)
    set_screen = method_for(SetScreen)
    remove_screen = method_for(RemoveScreen)
    restart_shell = method_for(RestartShell)
    set_theme = method_for(SetTheme)
    hold_button = method_for(HoldButton)
    find_pointer = method_for(FindPointer)
    hold_keys = method_for(HoldKeys)
    send_signal = method_for(commands.SendSignal)
    halt = method_for(people.Halt)
    start_recording = method_for(StartRecording)
