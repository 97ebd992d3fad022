// What a session knows of a page's elements: a lasting key for each, and the live facts that markup does not show.
// dom/facts.rs declares the facts and the states.
(() => {
  const MASK = "••••••••";
  const LONGEST_NAME = 160;
  const NEVER_SHOWN = new Set(["head", "script", "style", "template", "noscript", "defs", "symbol", "datalist", "title", "desc"]);
  const documentKey = crypto.getRandomValues(new Uint32Array(1))[0].toString(36);
  const keys = new WeakMap();
  const elements = [];

  lectern.keyOf = (element) => {
    if (!keys.has(element)) keys.set(element, `${documentKey}.${elements.push(new WeakRef(element)) - 1}`);
    return keys.get(element);
  };
  lectern.element = (key) => {
    const [owner, index] = key.split(".");
    const element = owner === documentKey ? elements[index]?.deref() : undefined;
    return element?.isConnected ? element : undefined;
  };
  lectern.focused = (root = document) => (root.activeElement?.shadowRoot?.activeElement ? lectern.focused(root.activeElement.shadowRoot) : root.activeElement);
  lectern.isSecret = (element) => element.localName === "input" && (element.type === "password" || /password/.test(element.autocomplete));
  lectern.isDisabled = (element) => element.matches(":disabled") || element.closest("[aria-disabled=true]") !== null;

  // The page can send this event too, so only the states that live-hooks.js reports are taken.
  const USES = new Set(["clickable", "hoverable", "droppable", "delegates"]);
  const uses = new WeakMap();
  const noteUse = (event) => {
    event.stopImmediatePropagation();
    const [element] = event.composedPath();
    if (USES.has(event.detail)) uses.set(element, (uses.get(element) ?? new Set()).add(event.detail));
  };
  addEventListener("lectern-use", noteUse, true);

  const isToggle = (element) => element.localName === "input" && (element.type === "checkbox" || element.type === "radio");
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  // Such a control is often hidden behind a styled label or button, and is used all the same.
  const isStyledAway = (element) => (isToggle(element) && [...element.labels].some(isShown)) || (element.localName === "input" && element.type === "file");
  // Such a label needs no line of its own. A longer one would be cut as a name.
  const isWholeName = (label, control) =>
    control && (isShown(control) || isStyledAway(control)) && labelOf(control).length <= LONGEST_NAME && labelOf(control).includes(wordsOf(label, control));
  const isFolded = (parent) => parent?.localName === "details" && !parent.open;

  function valueOf(element) {
    if (element.localName === "select") return [...element.selectedOptions].map((option) => option.label).join(", ");
    if (lectern.isSecret(element)) return element.value && MASK;
    if (element.type === "file") return [...element.files].map((file) => file.name).join(", ");
    return String(element.value ?? "");
  }

  function wordsOf(label, control) {
    const text = label.innerText ?? label.textContent;
    return control.localName === "select" && label.contains(control) ? text.replace(control.innerText, "") : text;
  }

  function labelOf(element) {
    const named = element.hasAttribute("aria-labelledby") ? element.ariaLabelledByElements : element.hasAttribute("aria-label") ? null : element.labels;
    return named?.length ? [...named].map((label) => label.getAttribute("aria-label") ?? wordsOf(label, element)).join(" ") : "";
  }

  function statesOf(element, inner, around, focused) {
    const name = element.localName;
    const states = [...(uses.get(element) ?? [])];
    if (element === focused && name !== "body") states.push("focused");
    if (name === "input" || name === "select" || name === "textarea" || name === "button" || name === "option") {
      if (isToggle(element) && (element.indeterminate || element.checked)) states.push(element.indeterminate ? "mixed" : "checked");
      if (element.selected) states.push("selected");
      if (element.matches(":disabled")) states.push("disabled");
      if (element.matches(":user-invalid")) states.push("invalid");
    } else if (name === "label" && isWholeName(element, element.control)) {
      states.push("namesControl");
    } else if (element.hasAttribute("contenteditable") && element.isContentEditable) {
      states.push("editable");
    }
    if (!inner) return states;
    const { cursor, overflowY } = inner.style;
    inner.cursor = cursor;
    if (cursor !== around.cursor && cursor === "pointer") states.push("clickable");
    if (cursor !== around.cursor && /move|grab/.test(cursor)) states.push("draggable");
    if ((overflowY === "auto" || overflowY === "scroll") && name !== "html" && element.scrollHeight > element.clientHeight + 1) states.push("scrollable");
    if (inner.visibility !== "visible" && !isStyledAway(element)) states.push("hidden");
    return states;
  }

  const hideSecret = (element, attributes) => {
    const at = lectern.isSecret(element) ? attributes.findIndex((item, index) => index % 2 === 0 && item === "value") : -1;
    if (at >= 0) attributes[at + 1] = MASK;
  };

  lectern.modes = {
    // For the accessibility tree: only what is laid out now.
    tree() {
      dispatchEvent(new Event("lectern-tell"));
      const focused = lectern.focused();
      return {
        skips: (element, inner) =>
          NEVER_SHOWN.has(element.localName) ||
          (inner?.hasBox === false && !isStyledAway(element)) ||
          (element.localName !== "summary" && isFolded(element.parentElement)),
        skipsText: (element, inner) => (inner && inner.visibility !== "visible") || isFolded(element),
        annotate(element, tag, inner, around) {
          const [states, label] = [statesOf(element, inner, around, focused), labelOf(element)];
          const facts = (tag.facts ??= {});
          facts.key = lectern.keyOf(element);
          if (states.length) facts.states = states;
          if (states.includes("invalid") && !lectern.isSecret(element)) facts.error = element.validationMessage.toWellFormed();
          if (label) facts.label = label.toWellFormed();
          if (/^(?:input|select|textarea|progress|meter)$/.test(element.localName)) facts.value = valueOf(element).toWellFormed();
          if (element.localName === "svg") facts.label ??= element.querySelector("title")?.textContent.toWellFormed() ?? "";
          if (element.localName === "html") facts.title = document.title.toWellFormed();
          hideSecret(element, tag.attributes);
          return element.localName === "textarea" ? "" : undefined;
        },
      };
    },
    // For reading: each field becomes the text that it holds.
    filled: () => ({
      annotate(element, tag) {
        hideSecret(element, tag.attributes);
        if (!/^(?:input|select|textarea)$/.test(element.localName) || /^(?:hidden|submit|button|reset|image)$/.test(element.type)) return undefined;
        tag.name = "span";
        return ` ${isToggle(element) ? (element.checked ? "☑" : "☐") : valueOf(element)} `;
      },
    }),
  };

  lectern.addLens = (name, mode) => (lectern.modes[name] = mode);

  const STYLES = `display position z-index float overflow box-sizing margin padding border border-radius gap flex-direction flex-wrap justify-content
    align-items grid-template-columns color background-color background-image font-family font-size font-weight line-height text-align
    text-decoration-line opacity visibility transform box-shadow pointer-events cursor`.split(/\s+/);
  const UNREMARKABLE = /^(?:none|normal|auto|static|visible|start|row|nowrap|content-box|0px|1|rgba\(0, 0, 0, 0\)|0px none .*)$/;

  lectern.inspect = (element) => {
    const copy = document.implementation.createHTMLDocument().importNode(element, true);
    for (const field of [copy, ...copy.querySelectorAll("input")]) if (lectern.isSecret(field) && field.hasAttribute("value")) field.setAttribute("value", MASK);
    const style = getComputedStyle(element);
    const styles = STYLES.map((name) => [name, style.getPropertyValue(name)]).filter(([name, value]) => name === "display" || !UNREMARKABLE.test(value));
    const { x, y, width, height } = element.getBoundingClientRect();
    const html = copy.outerHTML.slice(0, 20000).toWellFormed();
    return { key: lectern.keyOf(element), html, area: [x, y, width, height], styles: styles.map(([name, value]) => `${name}: ${value.slice(0, 200)}`) };
  };

  lectern.select = (selector, root = document) =>
    root.querySelector(selector) ?? [...root.querySelectorAll("*")].reduce((found, host) => found ?? (host.shadowRoot && lectern.select(selector, host.shadowRoot)), null);
})();
