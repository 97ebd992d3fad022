import { Table, Tree } from "antd";
import { createRoot } from "react-dom/client";
import { tree, vessels } from "./content.json";
import { app, title } from "./shared";

const columns = Object.keys(vessels[0]).map((name) => ({ title: title(name), dataIndex: name, width: 200 }));
createRoot(app).render(
  <>
    <h2>Visitors</h2>
    <Table rowKey="name" columns={columns} dataSource={vessels.slice(0, 45)} />
    <h2>Fittings</h2>
    <Tree treeData={tree} fieldNames={{ title: "label", key: "label" }} />
    <h2>Residents</h2>
    <Table virtual rowKey="name" columns={columns} dataSource={vessels.slice(200, 400)} pagination={false} scroll={{ x: 1000, y: 400 }} />
  </>,
);
