// The Read view.
import { byId, duration, hasKey, make, number, preview, send, settingsOf, showBusy, showError } from "./shared.js";
import { snippets } from "./snippets.js";

const VERDICTS = { ok: "Complete", partial: "Partial", login: "Login wall", consent: "Consent wall", unavailable: "Unavailable", empty: "Empty" };
const STAGES = { load: "Load", convert: "Convert", model: "Model" };
/** @type {File | undefined} */
let file;
let reading = new AbortController();

/** @type {(fields: Record<string, any>) => FormData | object} */
function bodyOf(fields) {
  if (!file) return fields;
  const form = new FormData();
  Object.entries(fields).forEach(([name, value]) => form.set(name, value));
  form.set("file", file);
  return form;
}

/** @type {(cursor?: string) => Promise<void>} */
async function read(cursor) {
  const url = byId("url").value.trim();
  if (file?.name !== url) file = undefined;
  if (!url) return byId("url").focus();
  reading.abort();
  const { signal } = (reading = new AbortController());
  const fields = { ...(!file && { url }), ...settingsOf(byId("read-form")), ...(cursor && { cursor }) };
  byId("read-hint").hidden = byId("result").hidden = true;
  byId("read-form").classList.add("compact");
  showBusy(byId("read-status"), `Reading ${url}`);
  try {
    const response = await send("r", { body: bodyOf(fields), signal });
    const { data } = await response.json();
    await preview(byId("rendered"), data.content, signal);
    show(data, response.headers, fields);
    const isPage = file ? /html?$/i.test(file.name) : data.engine === "browser" || !(data.numPages || !data.title);
    await Promise.all([showPicture(fields, isPage && !file, signal), isPage && showSaving(fields, data.usage.tokens, signal)]);
  } catch (error) {
    showError(byId("read-status"), error);
  }
}

/** @type {(label: string, ...value: (Node | string)[]) => Node} */
const fact = (label, ...value) => make("div", {}, make("dt", {}, label), make("dd", {}, ...value));

/** @type {(data: any, headers: Headers, fields: Record<string, any>) => void} */
function show(data, headers, fields) {
  const stages = [...(headers.get("server-timing") ?? "").matchAll(/(\w+);dur=([\d.]+)/g)];
  byId("facts").replaceChildren(
    fact("Verdict", make("span", { className: `badge ${data.verdict === "ok" ? "good" : "bad"}` }, VERDICTS[data.verdict] ?? data.verdict)),
    fact("Tokens", number(data.usage.tokens), make("small", { id: "saving" })),
    ...stages.map(([, stage, ms]) => fact(STAGES[stage] ?? stage, duration(Number(ms)))),
    fact("Engine", data.engine ?? "direct", make("small", {}, headers.get("x-cache") === "hit" ? "from the cache" : "")),
  );
  const warnings = (data.warning ?? "").split("\n").filter(Boolean);
  byId("warnings").replaceChildren(...warnings.map((warning) => make("li", {}, warning.replace(/ Continue with X-Cursor.*/, ""))));
  const removed = Object.entries(data.removed).map(([reason, count]) => fact(reason.replace(/[A-Z]/g, " $&").toLowerCase(), number(count)));
  byId("removed").replaceChildren(...(removed.length ? removed : [fact("nothing")]));
  for (const [pane, text] of Object.entries({ raw: data.content, ...snippets(fields, file?.name, hasKey()) })) byId(pane).textContent = text;
  Object.assign(byId("more"), { hidden: !data.nextCursor, onclick: () => read(data.nextCursor) });
  showOutline();
  byId("read-status").replaceChildren();
  byId("result").hidden = false;
}

function showOutline() {
  const headings = [...byId("rendered").querySelectorAll("h1, h2, h3, h4")].slice(0, 500);
  const goTo = (heading) => {
    select(tabs[0]);
    heading.tabIndex = -1;
    heading.focus({ preventScroll: true });
    heading.scrollIntoView();
  };
  const entry = (heading) => make("li", { className: heading.localName }, make("button", { onclick: () => goTo(heading) }, heading.textContent));
  byId("outline").replaceChildren(...headings.map(entry));
  byId("outline-panel").hidden = headings.length < 2;
}

/** @type {(fields: Record<string, any>, isWanted: boolean, signal: AbortSignal) => Promise<void>} */
async function showPicture({ url, noCache }, isWanted, signal) {
  byId("picture-panel").hidden = !isWanted;
  if (!isWanted) return;
  showBusy(byId("picture"), "Taking a picture");
  try {
    const { data } = await (await send("r", { body: { url, noCache, respondWith: "screenshot" }, signal })).json();
    byId("picture").replaceChildren(make("img", { src: data.screenshotUrl, alt: "A screenshot of the page" }));
  } catch (error) {
    showError(byId("picture"), error);
  }
}

/** Against the page's HTML, of which only the count is wanted. @type {(fields: Record<string, any>, tokens: number, signal: AbortSignal) => Promise<void>} */
async function showSaving({ url, engine }, tokens, signal) {
  const body = bodyOf({ ...(url && { url }), ...(engine && { engine }), respondWith: "html" });
  const response = await send("r", { body, accept: "text/plain", signal }).catch(() => undefined);
  response?.body.cancel();
  const whole = Number(response?.headers.get("x-usage-tokens"));
  if (whole > tokens) byId("saving").textContent = `${Math.floor(100 * (1 - tokens / whole))}% saved, of ${number(whole)}`;
}

const tabs = [...byId("panes").children];
const paneOf = (tab) => byId(tab.getAttribute("aria-controls"));

/** @type {(chosen: HTMLElement) => void} */
function select(chosen) {
  for (const tab of tabs) {
    Object.assign(tab, { ariaSelected: String(tab === chosen), tabIndex: tab === chosen ? 0 : -1 });
    paneOf(tab).hidden = tab !== chosen;
  }
}
select(tabs[0]);
tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    if (!step) return;
    const next = tabs.at((index + step) % tabs.length);
    select(next);
    next.focus();
  });
});

byId("copy").addEventListener("click", async ({ currentTarget }) => {
  const pane = paneOf(tabs.find((tab) => tab.ariaSelected === "true"));
  try {
    await navigator.clipboard.writeText(byId(pane.id === "rendered" ? "raw" : pane.id).textContent);
    currentTarget.textContent = "Copied";
  } catch {
    // There is no clipboard on a plain http address other than localhost.
    getSelection().selectAllChildren(pane);
    currentTarget.textContent = "Selected";
  }
  setTimeout(() => (currentTarget.textContent = "Copy"), 1500);
});

/** @type {(chosen?: File) => void} */
function take(chosen) {
  if (!chosen) return;
  [file, location.hash, byId("url").value] = [chosen, "#read", chosen.name];
  read();
}
byId("read-form").addEventListener("submit", (event) => (event.preventDefault(), read()));
byId("choose").addEventListener("click", () => byId("file").click());
byId("file").addEventListener("change", ({ target }) => (take(target.files[0]), (target.value = "")));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take(event.dataTransfer.files[0]);
  });
}
