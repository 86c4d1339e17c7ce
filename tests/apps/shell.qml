// A small shell with the outward habits of Omarchy 4's: its layers, its bus name, shell.json and plugins.
import QtQuick
import Quickshell
import Quickshell.Io
import Quickshell.Wayland
import Quickshell.Services.Notifications

ShellRoot {
  id: shell
  readonly property string home: Quickshell.env("HOME")
  readonly property string plugins: home + "/.config/omarchy/plugins/"
  readonly property var config: JSON.parse(settings.text())

  function entryOf(folder) {
    const manifest = JSON.parse(reader.createObject(shell, { path: folder + "/manifest.json" }).text())
    return "file://" + folder + "/" + Object.values(manifest.entryPoints)[0]
  }

  Component { id: reader; FileView { blockLoading: true } }
  FileView { id: settings; path: shell.home + "/.config/omarchy/shell.json"; blockLoading: true }
  FileView { id: colour; path: shell.home + "/.local/state/omarchy/current/theme/colour"; blockLoading: true }
  NotificationServer {}

  Process {
    running: true
    command: ["find", Quickshell.shellDir + "/plugins", "-name", "manifest.json", "-printf", "%h\\n"]
    stdout: StdioCollector {
      onStreamFinished: [...text.split("\n").filter(line => line), ...shell.config.plugins.map(entry => shell.plugins + entry.id)]
        .forEach(folder => {
          const component = Qt.createComponent(shell.entryOf(folder))
          if (component.status === Component.Ready) component.createObject(shell)
        })
    }
  }

  PanelWindow {
    WlrLayershell.namespace: "omarchy-background"
    WlrLayershell.layer: WlrLayer.Background
    anchors { top: true; bottom: true; left: true; right: true }
    Image { anchors.fill: parent; source: "file://" + shell.home + "/.local/state/omarchy/current/background" }
  }

  PanelWindow {
    WlrLayershell.namespace: "omarchy-bar"
    anchors { top: true; left: true; right: true }
    implicitHeight: shell.config.bar.height
    color: colour.text()
    Row {
      anchors.right: parent.right
      Repeater {
        model: shell.config.bar.layout.right
        Loader { source: shell.entryOf(shell.plugins + modelData.id) }
      }
    }
  }
}
