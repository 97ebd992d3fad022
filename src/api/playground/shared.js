// What the views share. Text from a page only ever enters the document as text, or as the service's inert preview.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** @type {(tag: string, properties?: object, ...children: (Node | string)[]) => any} */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** @type {(count: number) => string} */
export const number = (count) => count.toLocaleString("en");

/** @type {(ms: number) => string} */
export const duration = (ms) => (ms < 1000 ? `${ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @type {(url: string, label?: string) => Node} */
export const link = (url, label = url) =>
  /^https?:\/\//.test(url) ? make("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, label) : make("span", {}, label);

export const hasKey = () => Boolean(byId("key")?.value);

/**
 * Calls the service, and throws its message if it refuses.
 * @param {string} path
 * @param {{body?: FormData | object, accept?: string, signal?: AbortSignal}} options
 */
export async function send(path, { body, accept = "application/json", signal } = {}) {
  const headers = new Headers({ accept });
  if (hasKey()) headers.set("authorization", `Bearer ${byId("key").value.trim()}`);
  const payload = body instanceof FormData ? body : body && JSON.stringify(body);
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body: payload, signal }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("Lectern did not answer. Check that it is still running.");
  });
  if (response.ok) return response;
  if (response.status === 401) byId("key").focus();
  const refusal = await response.text();
  const message = refusal.includes('"message"') ? JSON.parse(refusal.slice(refusal.indexOf("{"))).message : `The service answered ${response.status}.`;
  throw new Error(response.status === 401 ? "This service needs a valid key. Enter it at the top of the page." : message);
}

/** @type {(target: HTMLElement, markdown: string, signal?: AbortSignal) => Promise<void>} */
export async function preview(target, markdown, signal) {
  try {
    target.innerHTML = (await (await send("playground/preview", { body: { markdown }, signal })).json()).html;
  } catch (error) {
    if (error.name === "AbortError") throw error;
    target.replaceChildren(make("p", { className: "hint" }, error.message));
  }
}

/** @type {(target: HTMLElement, words: string) => void} */
export const showBusy = (target, words) => target.replaceChildren(make("p", { className: "busy" }, words));

/** @type {(target: HTMLElement, error: Error) => void} */
export function showError(target, error) {
  if (error.name !== "AbortError") target.replaceChildren(make("p", { className: "error", role: "alert" }, error.message));
}

/** The controls of a form that have been set, by name. @type {(form: HTMLFormElement) => Record<string, any>} */
export function settingsOf(form) {
  const value = (control) => (control.type === "checkbox" ? control.checked : control.type === "number" ? Number(control.value) : control.value.trim());
  return Object.fromEntries([...form.querySelectorAll("[name]")].map((control) => [control.getAttribute("name"), value(control)]).filter(([, it]) => it));
}

function showView() {
  const current = location.hash === "#ask" ? "ask" : "read";
  for (const view of ["read", "ask"]) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`to-${view}`).ariaCurrent = view === current ? "page" : null;
  }
}

if (byId("key")) {
  addEventListener("hashchange", showView);
  showView();
  byId("key").value = sessionStorage.getItem("apiKey") ?? "";
  byId("key").addEventListener("input", () => sessionStorage.setItem("apiKey", byId("key").value));
}
