import { EditorView, basicSetup } from "codemirror";
import { code } from "./content.json";
import { app } from "./shared";

new EditorView({ parent: app, doc: code.join("\n"), extensions: [basicSetup, EditorView.theme({ "&": { height: "400px" } })] });
