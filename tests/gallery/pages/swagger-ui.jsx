import SwaggerUI from "swagger-ui-dist/swagger-ui-bundle.js";
import "swagger-ui-dist/swagger-ui.css";
import { operations } from "./content.json";

const spec = { openapi: "3.0.3", info: { title: "Bird counts", version: "1.0" }, paths: {}, components: { schemas: {} } };
for (const { method, path, summary, parameter, field, model } of operations) {
  const content = { "application/json": { schema: { $ref: `#/components/schemas/${model}` } } };
  const parameters = [
    { name: "id", in: "path", required: true, schema: { type: "string" } },
    { name: parameter, in: "query", description: "Narrows the answer.", schema: { type: "string" } },
  ];
  (spec.paths[path] ??= {})[method] = { tags: [model], summary, parameters, responses: { 200: { description: "The record.", content } } };
  spec.components.schemas[model] = { type: "object", properties: { [field]: { type: "integer" }, seenAt: { type: "string" } } };
}
SwaggerUI({ dom_id: "#app", spec });
