// Prints one verdict for the server: `ok`, or why a plugin under development will not load.
// The shell itself loads some plugins late or only on demand, and carries on without a broken one.
import QtQuick
import Quickshell
import Quickshell.Io

Item {
  readonly property string folder: Quickshell.env("HOME") + "/.config/omarchy/plugins/"
  readonly property var entryOfKind: ({ "bar-widget": "barWidget" })

  Component {
    id: reader
    FileView { blockLoading: true }
  }

  function readJson(place) {
    return JSON.parse(reader.createObject(this, { path: folder + place }).text())
  }

  function problemsOf(id) {
    const manifest = readJson(id + "/manifest.json")
    if (manifest.schemaVersion !== 1 || manifest.id !== id) return ["its schemaVersion or id has changed"]
    return manifest.kinds.map(kind => {
      const key = entryOfKind[kind] || kind
      const entry = manifest.entryPoints[key]
      if (!entry || entry.includes("..")) return "its manifest has no usable entry point " + key
      return Qt.createComponent("file://" + folder + id + "/" + entry, Component.PreferSynchronous).errorString()
    }).filter(problem => problem)
  }

  Component.onCompleted: {
    const problems = []
    for (const id of readJson("omabox-check/plugins.json")) {
      try {
        problemsOf(id).forEach(problem => problems.push("plugin " + id + ": " + problem.trim()))
      } catch (error) {
        problems.push("plugin " + id + ": manifest.json: " + error)
      }
    }
    console.warn("omabox-check: " + JSON.stringify(problems.join("\n") || "ok"))
  }
}
