// A tool for any TypeScript agent framework: give the model `description` and `parameters`, and call `execute`.
const LECTERN = process.env.LECTERN_URL ?? "http://127.0.0.1:8080";

type Page = { content: string; truncated: boolean; title: string; nextCursor?: string };

export const readWebpage = {
  description: "Read a web page as Markdown. Pass nextCursor as cursor to go on, or a query to get only what matches.",
  parameters: {
    type: "object",
    properties: { url: { type: "string" }, query: { type: "string" }, cursor: { type: "string" } },
    required: ["url"],
  },
  async execute(input: { url: string; query?: string; cursor?: string }): Promise<Page | { error: string }> {
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${process.env.LECTERN_KEY ?? ""}` };
    const response = await fetch(`${LECTERN}/tools/read_webpage`, { method: "POST", headers, body: JSON.stringify(input) });
    const result = await response.json();
    // The message says what to try next, so the model should see it.
    return response.ok ? result : { error: result.message };
  },
};
