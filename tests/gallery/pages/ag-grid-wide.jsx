import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { catches } from "./content.json";
import { app } from "./shared";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.height = "600px";
const columnDefs = Object.keys(catches[0]).map((field) => ({ field, pinned: field === "name" }));
createGrid(app, { columnDefs, rowData: catches });
