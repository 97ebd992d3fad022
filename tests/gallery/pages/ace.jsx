import ace from "ace-builds";
import { code } from "./content.json";
import { app } from "./shared";

app.style.height = "400px";
ace.edit(app, { value: code.join("\n"), readOnly: true });
