import { TabulatorFull } from "tabulator-tables";
import "tabulator-tables/dist/css/tabulator.css";
import { vessels } from "./content.json";
import { app, title } from "./shared";

const columns = Object.keys(vessels[0]).map((field) => ({ field, title: title(field), frozen: field === "name" }));
new TabulatorFull(app, { data: vessels.slice(0, 300), columns, height: 450, layout: "fitColumns" });
