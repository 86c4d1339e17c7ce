import QtQuick
import Quickshell
import Quickshell.Io
import qs.Commons
import qs.Ui

BarWidget {
  id: root

  property var status: ({ text: "▣", class: "idle", boxes: [], held: [] })
  property var entries: [
    ...(status.held || []).map(held => ({ name: held.command, state: held.reason, control: "requested",
                                          actions: held.actions, target: ["--held", held.id] })),
    ...status.boxes.map(box => Object.assign({ target: ["-b", box.name] }, box)),
    { name: "All agents", state: stopped ? "stopped until you resume" : "may run", control: stopped ? "requested" : "agent",
      actions: status.actions || [], target: [] }
  ]
  property bool stopped: status.class === "stopped"
  property bool listOpen: false

  // The command is the user's own setting. All else is passed as arguments, never as shell text.
  function omabox(words) {
    return ["sh", "-c", "exec " + setting("command", "omabox") + ' "$@"', "omabox", ...words]
  }

  // PopupCard calls this on a click outside it.
  function close() {
    listOpen = false
  }

  implicitWidth: mark.implicitWidth
  implicitHeight: mark.implicitHeight

  Process {
    id: feed
    command: root.omabox(["bar", "--follow"])
    stdout: SplitParser { onRead: line => root.status = JSON.parse(line) }
    onExited: restart.start()
  }

  // The first start waits for the bar to hand over the settings.
  Timer {
    id: restart
    interval: 0
    running: true
    onTriggered: {
      interval = 10000
      feed.running = true
    }
  }

  WidgetButton {
    id: mark
    anchors.fill: parent
    bar: root.bar
    text: root.vertical ? "▣" : root.status.text
    active: root.status.class === "requested" || root.stopped
    dimmed: root.status.class === "idle"
    onPressed: root.listOpen = !root.listOpen
  }

  component Label: Text {
    width: parent.width
    textFormat: Text.PlainText
    wrapMode: Text.Wrap
    color: Color.foreground
    font.family: Style.font.family
    font.pixelSize: Style.font.body
  }

  PopupCard {
    id: card
    anchorItem: root
    bar: root.bar
    owner: root
    open: root.listOpen
    contentWidth: fittedContentWidth(Style.space(420))
    contentHeight: fittedContentHeight(list.implicitHeight)

    Flickable {
      anchors.fill: parent
      contentHeight: list.implicitHeight
      clip: true

      Column {
        id: list
        width: parent.width
        spacing: Style.space(14)

        Label {
          visible: root.status.boxes.length === 0
          text: "No boxes"
        }

        Repeater {
          model: root.entries

          Column {
            id: entry
            required property var modelData
            width: list.width
            spacing: Style.space(4)

            Label {
              text: entry.modelData.name
              font.bold: true
            }
            Label {
              text: entry.modelData.state
              color: entry.modelData.control === "requested" ? Color.urgent : Color.foreground
              opacity: entry.modelData.control === "agent" ? 0.6 : 1
            }
            Flow {
              width: parent.width
              spacing: Style.space(4)

              Repeater {
                model: entry.modelData.actions

                Button {
                  required property var modelData
                  text: modelData[1]
                  bordered: true
                  onClicked: {
                    Quickshell.execDetached(root.omabox(["bar", "--do", modelData[0], ...entry.modelData.target]))
                    root.close()
                  }
                }
              }
            }
          }
        }
      }
    }
  }
}
