import QtQuick
import QtQuick.Controls

ApplicationWindow {
    visible: true
    title: "Quick form"

    Column {
        TextField { id: name; text: "old"; Accessible.name: "Name" }
        ComboBox { id: size; model: ["Small", "Medium", "Large"]; Accessible.name: "Size" }
        CheckBox { id: agree; text: "Agree" }
        Button {
            text: "Save"
            onClicked: console.log("EVENT " + JSON.stringify(["saved", name.text, size.currentText, agree.checked]) + " END")
        }
    }
}
