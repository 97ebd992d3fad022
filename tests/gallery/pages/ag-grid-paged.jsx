import { AllCommunityModule, ModuleRegistry, createGrid } from "ag-grid-community";
import { vessels } from "./content.json";
import { app } from "./shared";

ModuleRegistry.registerModules([AllCommunityModule]);
app.style.height = "600px";
const columnDefs = Object.keys(vessels[0]).map((field) => ({ field, pinned: field === "name" }));
createGrid(app, { columnDefs, rowData: vessels.slice(0, 130), pagination: true, paginationPageSize: 50 });
