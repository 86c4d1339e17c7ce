import QtQuick.Controls

ApplicationWindow {
    title: "one button"
    visible: true

    Button { text: "Approve" }
}
