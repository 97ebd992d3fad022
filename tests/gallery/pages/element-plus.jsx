import { ElPagination, ElTabPane, ElTable, ElTableColumn, ElTabs, ElTree } from "element-plus";
import "element-plus/dist/index.css";
import { createApp, h, ref } from "vue";
import { tabs, tree, vessels } from "./content.json";
import { app, title } from "./shared";

const page = ref(1);
const columns = () => Object.keys(vessels[0]).map((prop) => h(ElTableColumn, { prop, label: title(prop) }));
const render = () => [
  h(ElTabs, () => tabs.map(({ label, text }) => h(ElTabPane, { label, lazy: true }, () => h("p", text)))),
  h("h2", "Fittings"),
  h(ElTree, { data: tree, accordion: true }),
  h("h2", "Visitors"),
  h(ElTable, { data: vessels.slice(20 * page.value - 20, 20 * page.value), height: 400 }, columns),
  h(ElPagination, { total: 160, pageSize: 20, currentPage: page.value, "onUpdate:currentPage": (value) => (page.value = value) }),
];
createApp({ render }).mount(app);
