// What may be pressed, how, and what keeps a press from doing harm.
(() => {
  const { all, contains, lineage, nextFrame, shows, textOf } = lectern.page;
  const { discardEdits } = lectern.trees;
  // On the page's clock, in milliseconds: after a press, and then twice more if its effect has not come.
  const AFTER_PRESS = 1000;
  const FURTHER_WAITS = [1000, 5000];
  const BUTTONS = "button, a, summary, [role=button], input[type=button], [onclick], [tabindex]";

  const progress = {
    /** Time or steps are used up, so only what has begun is finished. */
    isOver: false,
    /** Counts the site's own data requests that failed or that we refused, and those of any site. */
    failures: 0,
    anyFailures: 0,
    /** Where the page last tried to go. @type {{url: string, isSameDocument: boolean, isNewEntry: boolean} | null} */
    destination: null,
  };

  const patterns = new Map();
  /** @param {string} phrase A name that `explore/mod.rs` gives. @param {string} text */
  function says(phrase, text) {
    if (!patterns.has(phrase)) patterns.set(phrase, new RegExp(lectern.phrases[phrase], "u"));
    return text.length < 100 && patterns.get(phrase).test(lectern.normalise(text));
  }

  /** As it was written, if a style has only changed its case. @param {HTMLElement} control */
  function labelOf(control) {
    const [shown, written] = [textOf(control), control.textContent.trim()];
    return (
      (shown.toLowerCase() === written.toLowerCase() ? written : shown) ||
      control.getAttribute("aria-label") ||
      control.getAttribute("title") ||
      ""
    );
  }

  /** @type {(control: HTMLElement) => boolean} */
  const isLink = (control) =>
    !/^\s*(?:#(?![/!])|javascript:|$)/i.test(control.closest("a[href], area[href]")?.getAttribute("href") ?? "");
  /** @type {(control: HTMLElement) => boolean} */
  const isDisabled = (control) =>
    lineage(control)
      .slice(0, 2)
      .some((it) => it.matches(':disabled, [aria-disabled=true], .disabled, [class*="-disabled"]'));
  /** @type {(control: HTMLElement) => boolean} */
  const submits = (control) =>
    control.matches("button, input") && /^(?:submit|image|reset)$/.test(control["type"]) && control["form"] !== null;
  /** It sets something, or opens a menu. @type {(control: HTMLElement) => boolean} */
  const acts = (control) =>
    control.matches(
      "[aria-pressed], [aria-checked], [aria-haspopup]:not([aria-haspopup=false]), [popovertarget], [role=switch], [role=combobox], [role^=menuitem], [role=option], [contenteditable], input:not([type=button]), select",
    );

  /** The element that a control says it shows. @param {HTMLElement} control @returns {HTMLElement | null} */
  function paneOf(control) {
    const names = ["aria-controls", "data-bs-target", "data-target", "href"].map(
      (name) => control.getAttribute(name)?.replace(/^#/, "").split(" ")[0],
    );
    const root = /** @type {Document} */ (control.getRootNode());
    const labelled = () =>
      control.id && root.querySelector?.(`[role=tabpanel][aria-labelledby="${CSS.escape(control.id)}"]`);
    return (
      names.map((name) => name && root.getElementById?.(name)).find((pane) => pane && !pane.contains(control)) ||
      /** @type {HTMLElement} */ (labelled()) ||
      null
    );
  }

  /** Whether a closed pane already holds all that opening it would show. Extraction then takes it as it is. @param {HTMLElement | null} pane @param {number} labelLength */
  function isMounted(pane, labelLength = 0) {
    const text = pane?.textContent.trim() ?? "";
    if (
      text.length <= labelLength ||
      lectern.page.textNodes(pane).some((node) => lectern.saysLoading(node.data.trim()))
    )
      return false;
    const isHiddenWithin = (node) =>
      lineage(node.parentElement).some(
        (it) => it !== pane && contains(pane, it) && getComputedStyle(it).display === "none",
      );
    if (
      lectern.page
        .textNodes(pane)
        .slice(labelLength ? -1 : 0)
        .every(isHiddenWithin)
    )
      return false;
    const inner = [...pane.querySelectorAll("[aria-expanded=false], [role=tab]")].map(paneOf);
    const offersMore = (button) =>
      says("more", button.textContent) || says("next", button.ariaLabel ?? button.textContent);
    const mayGrow = pane.querySelector(
      '[role=grid], [aria-busy=true], [class*="skeleton" i], [class*="spinner" i], div[id]:empty, [data-src]:empty:not(img), [class*="paginat" i]',
    );
    return (
      !mayGrow && inner.every((it) => it?.textContent.trim()) && ![...pane.querySelectorAll("button")].some(offersMore)
    );
  }

  /** The clicks of this step. They are sent together at its end, so that a framework draws the page once for all. @type {HTMLElement[]} */
  const clicks = [];
  /** @type {(control: HTMLElement) => void} */
  const click = (control) => void clicks.push(control);
  const sendClicks = () => clicks.splice(0).forEach(sendClick);

  /** As a mouse does it, since some controls listen for the button going down. @param {HTMLElement} control */
  function sendClick(control) {
    const { x, y, width, height } = control.getBoundingClientRect();
    const how = {
      bubbles: true,
      cancelable: true,
      composed: true,
      view: window,
      detail: 1,
      clientX: x + width / 2,
      clientY: y + height / 2,
      pointerType: "mouse",
      isPrimary: true,
    };
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      control.dispatchEvent(
        new (type.startsWith("mouse") ? MouseEvent : PointerEvent)(type, {
          ...how,
          buttons: Number(type.endsWith("down")),
        }),
      );
    }
  }

  /** @type {(target: Element, key: string, keyCode: number) => void} */
  const pressKey = (target, key, keyCode) =>
    ["keydown", "keyup"].forEach((type) =>
      target.dispatchEvent(new KeyboardEvent(type, { key, code: key, keyCode, bubbles: true, composed: true })),
    );

  /** Transitions take real time, which the page's clock does not give them. Returns whether one moved a body of text. */
  function finishAnimations() {
    const running = document
      .getAnimations()
      .filter(
        (it) =>
          it.playState === "running" &&
          it.playbackRate &&
          it.timeline === document.timeline &&
          Number.isFinite(it.effect?.getComputedTiming().endTime),
      );
    running.forEach((it) => it.finish());
    return running.some((it) => it.effect["target"]?.textContent.length > 40);
  }

  /** Waits for the effect of a press. Returns whether it came. @param {() => boolean} hasCome @returns {Steps<boolean>} */
  async function* effect(hasCome) {
    yield { wait: AFTER_PRESS };
    for (const wait of FURTHER_WAITS) {
      finishAnimations();
      if (hasCome()) return true;
      if (progress.isOver) return false;
      await nextFrame();
      yield { wait };
    }
    return hasCome();
  }

  /** Each control or pane that has been dealt with, and the label or extent that it had. @type {Map<Element, unknown>} */
  const handled = new Map();
  /** For an element that now shows other content. @param {Element} root */
  function forget(root) {
    discardEdits(root);
    for (const element of handled.keys()) if (contains(root, element)) handled.delete(element);
  }

  /** @type {() => HTMLElement[]} */
  const openDialogs = () =>
    all(document.body, "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]").filter(shows);

  /** From here on the page stays where it is, and submits nothing. @param {boolean} onlyGets */
  function restrain(onlyGets) {
    globalThis.navigation?.addEventListener("navigate", (event) => {
      if (event.hashChange && !/#[/!]/.test(event.destination.url)) return;
      progress.destination = {
        url: event.destination.url,
        isSameDocument: event.destination.sameDocument,
        isNewEntry: event.navigationType === "push",
      };
      if (!event.destination.sameDocument) event.preventDefault();
    });
    const refuse = (event) => {
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const root of [window, ...lectern.shadowRoots])
      for (const type of ["submit", "reset"]) root.addEventListener(type, refuse, true);
    dispatchEvent(new CustomEvent("lectern-explore", { detail: onlyGets }));
  }

  lectern.controls = {
    BUTTONS,
    acts,
    click,
    effect,
    finishAnimations,
    forget,
    handled,
    isDisabled,
    isLink,
    isMounted,
    labelOf,
    openDialogs,
    paneOf,
    pressKey,
    progress,
    restrain,
    says,
    sendClicks,
    submits,
  };
})();
