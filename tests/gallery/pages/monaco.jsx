import * as monaco from "monaco-editor";
import { code } from "./content.json";
import { app } from "./shared";

app.style.height = "500px";
monaco.editor.create(app, { value: code.join("\n"), language: "python", readOnly: true });
