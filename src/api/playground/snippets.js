// The same request, to paste elsewhere. The key itself is never written into one.

/** @type {(text: string) => string} */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const literal = (value) => JSON.stringify(value);

/** @type {(fields: Record<string, any>, fileName: string | undefined, needsKey: boolean) => Record<string, string>} */
export function snippets(fields, fileName, needsKey) {
  const endpoint = new URL("r", location.href).href;
  const lines = (...all) => all.filter((line) => line !== false).join("\n");
  const pairs = Object.entries(fields);
  const form = pairs.map(([name, value]) => `${fileName ? "--form-string" : "--data-urlencode"} ${quoted(`${name}=${value}`)}`);
  const curl = [`curl ${endpoint}`, needsKey && '-H "Authorization: Bearer $LECTERN_KEY"', fileName && `-F ${quoted(`file=@${literal(fileName)}`)}`, ...form];
  const dictionary = `{${pairs.map(([name, value]) => `${literal(name)}: ${value === true ? "True" : literal(value)}`).join(", ")}}`;
  const hasFile = Boolean(fileName);
  return {
    curl: curl.filter(Boolean).join(" \\\n  "),
    python: lines(
      needsKey && "import os",
      "import requests\n",
      "response = requests.post(",
      `    ${literal(endpoint)},`,
      `    headers={"Accept": "application/json"${needsKey ? ', "Authorization": "Bearer " + os.environ["LECTERN_KEY"]' : ""}},`,
      `    ${hasFile ? "data" : "json"}=${dictionary},`,
      hasFile && `    files={"file": open(${literal(fileName)}, "rb")},`,
      ")",
      "response.raise_for_status()",
      'print(response.json()["data"]["content"])',
    ),
    javascript: lines(
      hasFile && 'import { openAsBlob } from "node:fs";\n\nconst body = new FormData();',
      hasFile && `body.set("file", await openAsBlob(${literal(fileName)}), ${literal(fileName)});`,
      ...pairs.map(([name, value]) => hasFile && `body.set(${literal(name)}, ${literal(String(value))});`),
      `const response = await fetch(${literal(endpoint)}, {`,
      '  method: "POST",',
      `  headers: { Accept: "application/json"${hasFile ? "" : ', "Content-Type": "application/json"'}${needsKey ? ", Authorization: `Bearer ${process.env.LECTERN_KEY}`" : ""} },`,
      hasFile ? "  body," : `  body: JSON.stringify(${literal(fields)}),`,
      "});",
      "const { data, message } = await response.json();",
      "if (!response.ok) throw new Error(message);",
      "console.log(data.content);",
    ),
  };
}
