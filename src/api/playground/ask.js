// The Ask view.
import { byId, duration, link, make, number, preview, send, settingsOf, showBusy, showError } from "./shared.js";

const ENDINGS = { answered: "Answered", out_of_turns: "Out of turns", out_of_budget: "Out of budget", timed_out: "Timed out" };
let running = new AbortController();

/** @type {(response: Response) => AsyncGenerator<[string, any]>} */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let pending = "", chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const frames = (pending + chunk.value).split("\n\n");
    pending = frames.pop();
    for (const found of frames.map((frame) => frame.match(/^event: (\w+)\ndata: (.*)$/s))) if (found) yield [found[1], JSON.parse(found[2])];
  }
}

async function ask() {
  running.abort();
  const { signal } = (running = new AbortController());
  const { approves, allowedDomains, ...settings } = settingsOf(byId("ask-form"));
  const body = { question: byId("question").value, ...settings, requireApproval: approves ? ["acting"] : [], allowedDomains: allowedDomains?.split(/[\s,]+/).filter(Boolean) };
  byId("steps").replaceChildren();
  byId("ask-form").classList.add("compact");
  [byId("ask-hint").hidden, byId("answer").hidden, byId("stop").hidden] = [true, true, false];
  showBusy(byId("ask-status"), "Thinking");
  try {
    for await (const [name, data] of eventsOf(await send("agent", { body, accept: "text/event-stream", signal }))) {
      if (name === "error") throw new Error(data.message);
      if (name === "result") return await showAnswer(data, signal);
      closeApprovals("Refused: no answer in time");
      showBusy(byId("ask-status"), name === "approval" ? "Waiting for you" : "Working");
      ({ step: showStep, screenshot: showScreenshot, approval: showApproval })[name]?.(data);
    }
    throw new Error("The run broke off. Ask again.");
  } catch (error) {
    showError(byId("ask-status"), error);
  } finally {
    if (signal === running.signal) finish();
  }
}

function finish() {
  byId("stop").hidden = true;
  closeApprovals("Not answered");
}

/** @type {(words: string) => void} */
const closeApprovals = (words) => byId("steps").querySelectorAll(".choices").forEach((choices) => choices.replaceWith(make("small", {}, words)));

/** @type {(values: object) => string} */
const brief = (values) => Object.values(values).map((value) => (typeof value === "string" ? value : JSON.stringify(value))).join("  ").slice(0, 200);

/** @type {(step: any) => void} */
function showStep({ type, name, model, arguments: values, totalTokens, ms, error }) {
  const [title, detail] = type === "model" ? [model, `${number(totalTokens)} tokens`] : [name, brief(values)];
  const line = make("div", { className: "line" }, make("b", {}, title), make("span", {}, detail), make("small", {}, duration(ms)));
  byId("steps").append(make("li", { className: error ? "failed" : type }, line, error ? make("p", {}, error) : ""));
}

/** @type {(picture: {tool: string, url: string}) => void} */
const showScreenshot = ({ tool, url }) => byId("steps").lastElementChild.append(make("div", { className: "frame" }, make("img", { src: url, alt: `A screenshot from ${tool}` })));

/** @type {(approval: any) => void} */
function showApproval({ id, tool, arguments: values, elements = [] }) {
  const choices = make("div", { className: "choices" });
  const decide = async (approve) => {
    choices.replaceWith(make("small", {}, approve ? "Approved" : "Refused"));
    await send(`agent/approvals/${id}`, { body: { approve } }).catch((error) => showError(byId("ask-status"), error));
  };
  choices.append(make("button", { className: "primary", onclick: () => decide(true) }, "Approve"), make("button", { className: "quiet", onclick: () => decide(false) }, "Refuse"));
  const question = make("div", {}, make("b", {}, `Allow ${tool}${elements.length ? ` on ${elements.join(" and ")}` : ""}?`), make("code", {}, JSON.stringify(values)));
  const card = make("div", { className: "approval", tabIndex: -1, role: "group", ariaLabel: "Approval" }, question, choices);
  byId("steps").append(make("li", {}, card));
  // Not the button itself, which a key that is already on its way would press.
  card.focus();
}

/** @type {(result: any, signal: AbortSignal) => Promise<void>} */
async function showAnswer({ answer, status, citations, sources, files, usage }, signal) {
  const text = make("article", { className: "prose", dir: "auto" });
  await preview(text, answer, signal);
  const badge = (isGood, words) => make("span", { className: `badge ${isGood ? "good" : "bad"}` }, words);
  const section = (title, items) => (items.length ? make("div", { className: "notes" }, make("h2", {}, title), make("ul", {}, ...items.map((parts) => make("li", {}, ...parts)))) : "");
  const download = (path, content) => make("a", { href: URL.createObjectURL(new Blob([content], { type: "application/octet-stream" })), download: path.split("/").pop() }, path);
  byId("answer").replaceChildren(
    make("div", { className: "toolbar" }, badge(status === "answered", ENDINGS[status]), make("small", {}, `${number(usage.totalTokens)} tokens`)),
    text,
    section("Citations", citations.map((it) => [make("q", {}, it.quote), `[${it.number}] `, link(it.url), " ", badge(it.verified, it.verified ? "Verified" : "Not on that page")])),
    section("Pages read", sources.map(({ url, title }) => [link(url, title || url)])),
    section("Files", Object.entries(files).map(([path, content]) => [download(path, content)])),
  );
  byId("ask-status").replaceChildren();
  byId("answer").hidden = false;
  byId("answer").focus();
}

byId("ask-form").addEventListener("submit", (event) => (event.preventDefault(), ask()));
byId("stop").addEventListener("click", () => {
  running.abort();
  byId("ask-status").replaceChildren(make("p", { className: "hint" }, "Stopped."));
});
