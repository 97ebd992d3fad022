import { Grid } from "gridjs";
import "gridjs/dist/theme/mermaid.css";
import { vessels } from "./content.json";
import { app, later, title } from "./shared";

const data = () => later(vessels.slice(0, 95).map(Object.values));
new Grid({ columns: Object.keys(vessels[0]).map(title), data, search: true, sort: true, pagination: { limit: 10 } }).render(app);
