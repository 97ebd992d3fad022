// The page's side of acting: whether an element is ready for input, where to aim, and whether the page has come to rest.
// Each step answers {ok: value}, {blocked: why} where waiting may help, {refused: why} where it cannot, or "gone".
(() => {
  const TYPED = /^(?:text|search|url|tel|email|password|number|textarea)$/;
  const PICKED = { date: "2027-01-31", time: "13:45", "datetime-local": "2027-01-31T13:45", month: "2027-01", week: "2027-W05", color: "#336699", range: "50" };
  const says = (question, detail) => !dispatchEvent(new CustomEvent(`lectern-${question}`, { detail, cancelable: true }));
  const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));
  // A frame that is out of view gets no animation frames.
  const frame = () => Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(100)]);
  const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const holds = (outer, node) => Boolean(node) && (node === outer || holds(outer, parentOf(node)));
  const boxesOf = (element) => [...element.getClientRects()].filter((box) => box.width >= 1 && box.height >= 1);
  const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && boxesOf(element).length > 0;
  const fire = (element) => ["input", "change"].forEach((type) => element.dispatchEvent(new Event(type, { bubbles: true, composed: true })));

  function describe(element) {
    const text = (element.getAttribute("aria-label") ?? element.innerText ?? "").trim().replace(/\s+/g, " ").slice(0, 60).toWellFormed();
    const name = element.id ? ` id="${element.id}"` : element.classList[0] ? ` class="${element.classList[0]}"` : "";
    return `<${element.localName}${name.slice(0, 60)}>${text && ` "${text}"`}`;
  }

  /** @param {DocumentOrShadowRoot} root */
  function hitAt(x, y, root = document) {
    const hit = root.elementFromPoint(x, y);
    return hit?.shadowRoot && hit.shadowRoot !== root ? (hitAt(x, y, hit.shadowRoot) ?? hit) : hit;
  }

  // The middle of each box first, then points nearer its edges.
  function pointsOn(element) {
    const spots = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];
    return spots.flatMap(([across, down]) =>
      boxesOf(element).slice(0, 8).flatMap((box) => {
        const [left, top, right, bottom] = [Math.max(box.left, 0), Math.max(box.top, 0), Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
        return right > left && bottom > top ? [[left + (right - left) * across, top + (bottom - top) * down]] : [];
      }),
    );
  }

  async function isMoving(element) {
    if (!says("moving") && !document.getAnimations().some((animation) => animation.playState === "running")) return false;
    const place = async () => (await frame(), JSON.stringify(element.getBoundingClientRect()));
    return (await place()) !== (await place());
  }

  // The mouse's own arrival can move the target or cover it. A press that lands elsewhere is kept from the page.
  let targets = null;
  let hasMissed = false;
  for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"]) {
    const check = (event) => {
      if (!event.isTrusted) return;
      if (targets) hasMissed = !event.composedPath().some((node) => targets.includes(node));
      targets = null;
      if (!hasMissed) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener(type, check, true);
  }
  lectern.takeMiss = () => {
    const answer = hasMissed;
    [targets, hasMissed] = [null, false];
    return answer;
  };

  async function aim(element, { needsEnabled = false, mayBeCovered = false, willClick = false }) {
    if (element.localName === "option" && !isShown(element)) return { refused: "is an option of a closed list. Use browser_select_option on the list" };
    // A tab or a menu item is often only a frame around the link that does the work.
    const core = [...element.querySelectorAll("a[href], button")].filter((inner) => inner.innerText?.trim() && inner.innerText.trim() === element.innerText?.trim());
    const surfaces = [...core.slice(0, 1), element, ...(element.labels ?? []), ...(isShown(element) ? [] : element.children)].filter(isShown);
    if (surfaces.length === 0) return { blocked: "is not visible" };
    if (needsEnabled && lectern.isDisabled(element)) return { blocked: "is disabled" };
    if (!mayBeCovered && element.closest("[inert]")) return { blocked: "is inert, probably because a dialog is open" };
    const reaches = (point) => surfaces.some((surface) => holds(surface, hitAt(point[0], point[1])));
    // An ancestor's box or a control inside the target would take the click instead.
    const isOwn = ([x, y]) => !surfaces.some((surface) => [...surface.querySelectorAll("a[href], button")].some((inner) => inner !== core[0] && holds(inner, hitAt(x, y))));
    for (const surface of surfaces) {
      if (window !== top || !pointsOn(surface).slice(0, 1).some(reaches)) surface.scrollIntoViewIfNeeded(true);
      if (!mayBeCovered && !pointsOn(surface).some(reaches)) surface.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
      if (!mayBeCovered && (await isMoving(surface))) return { blocked: "keeps moving" };
      const points = pointsOn(surface).filter((point) => mayBeCovered || reaches(point));
      if (points.length === 0) continue;
      targets = willClick ? surfaces : null;
      return { ok: points.find(isOwn) ?? points[0] };
    }
    const [point] = surfaces.flatMap(pointsOn);
    if (!point) return { blocked: "is outside the viewport, and scrolling does not bring it in" };
    return getComputedStyle(element).pointerEvents === "none" ? { blocked: "takes no pointer events" } : lectern.obstacle(point[0], point[1]);
  }

  lectern.obstacle = (x, y) => ({ blocked: `is covered by ${describe(hitAt(x, y) ?? document.documentElement)}` });

  function focus(element) {
    if (lectern.isDisabled(element)) return { blocked: "is disabled" };
    element.focus();
    if (lectern.focused() === element || holds(element, lectern.focused()) || element.isContentEditable) return { ok: true };
    return isShown(element) ? { refused: "cannot take the keyboard. Click it, or leave out ref" } : { blocked: "is not visible" };
  }

  // Makes a field ready for keys: with all its text selected, or the caret at its end.
  async function edit(element, { replaces }) {
    const isTyped = /^(?:input|textarea)$/.test(element.localName) && (TYPED.test(element.type) || element.type in PICKED);
    // A terminal or a game takes keys without being a field.
    if (!isTyped && !element.isContentEditable && !replaces && element.matches("[tabindex]:not(a, button, input, select, [role=button])")) return focus(element);
    if (!isTyped && !element.isContentEditable) return { refused: `is ${describe(element)}, not a text field. Use browser_click or browser_select_option` };
    if (element.readOnly) return { blocked: "is read-only" };
    const aimed = await aim(element, { needsEnabled: true });
    // A floating label or a placeholder often lies over its own field.
    const isUnderOwnLabel = () => pointsOn(element).some(([x, y]) => holds(parentOf(element), hitAt(x, y)) && parentOf(element) !== document.body && hitAt(x, y).matches("label, span"));
    const ready = aimed.ok || lectern.focused() === element || isUnderOwnLabel() ? focus(element) : aimed;
    lectern.fieldPoint = aimed.ok;
    if (!ready.ok || element.type in PICKED) return ready;
    if (isTyped) element.select();
    else getSelection().selectAllChildren(element);
    if (!replaces) getSelection().modify("move", "forward", isTyped ? "documentboundary" : "character");
    if (!replaces && !isTyped) getSelection().collapse(element, element.childNodes.length);
    return ready;
  }

  async function choose(element, { values }) {
    if (element.localName !== "select") return { refused: `is ${describe(element)}, not a <select>. Click it, then click the option` };
    // Widgets hide the real list under their own, and listen to it.
    const aimed = await aim(element, { needsEnabled: true, mayBeCovered: element.offsetWidth <= 2 });
    if (!aimed.ok) return aimed;
    const options = [...element.options];
    const same = (text, value) => text.trim().toLowerCase() === value.trim().toLowerCase();
    const find = (value) => options.find((it) => it.label === value) ?? options.find((it) => it.value === value) ?? options.find((it) => same(it.label, value));
    const missing = values.find((value) => !find(value));
    if (missing !== undefined) return { refused: `has no option "${missing}". Choose from: ${options.slice(0, 30).map((it) => it.label).join(", ")}` };
    const chosen = values.map(find);
    if (chosen.some((option) => option.matches(":disabled"))) return { refused: "has that option disabled. Choose another" };
    if (!element.multiple && chosen.length !== 1) return { refused: "takes exactly one value" };
    element.focus();
    for (const option of options) option.selected = chosen.includes(option);
    fire(element);
    return { ok: true };
  }

  // Says what is left for real input to do: "type", "click" or "nothing".
  async function fill(element, { value }) {
    const then = (step, next) => (step.ok ? { ok: next } : step);
    if (element.localName === "select") return then(await choose(element, { values: [value] }), "nothing");
    if (element.matches("input[type=checkbox], input[type=radio], [aria-checked]")) {
      if (!/^(?:true|false)$/.test(value)) return { refused: 'is a toggle. Fill it with "true" or "false"' };
      if (element.type === "radio" && element.checked && value === "false") return { refused: "is a radio button. Choose another of its group" };
      return { ok: String(element.checked ?? element.ariaChecked) === value ? "nothing" : "click" };
    }
    if (element.type === "number" && Number.isNaN(Number(value))) return { refused: "takes only a number" };
    const ready = await edit(element, { replaces: true });
    if (!ready.ok || !(element.type in PICKED)) return then(ready, "type");
    const before = element.value;
    element.value = value;
    if (element.value.toLowerCase() !== value.toLowerCase()) {
      element.value = before;
      return { refused: `does not accept that. Give a value in its range, such as ${PICKED[element.type]}` };
    }
    fire(element);
    return { ok: "nothing" };
  }

  function scroll(element, { direction }) {
    if (!direction) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    const isSideways = direction === "left" || direction === "right";
    const room = (it) => (isSideways ? it.scrollWidth - it.clientWidth : it.scrollHeight - it.clientHeight);
    const scrolls = (it) => room(it) > 1 && (it === document.scrollingElement || /auto|scroll/.test(getComputedStyle(it).overflow));
    let box = element ?? (scrolls(document.scrollingElement) ? null : hitAt(innerWidth / 2, innerHeight / 2));
    while (box && !scrolls(box)) box = parentOf(box);
    box ??= document.scrollingElement;
    const view = 0.9 * (isSideways ? box.clientWidth : box.clientHeight);
    const distance = { up: -view, left: -view, down: view, right: view, top: -box.scrollHeight, bottom: box.scrollHeight }[direction] ?? 0;
    box.scrollBy({ [isSideways ? "left" : "top"]: distance, behavior: "instant" });
    return frame().then(() => ({ ok: [Math.round(isSideways ? box.scrollLeft : box.scrollTop), room(box)] }));
  }

  function area(element) {
    if (!isShown(element)) return { blocked: "is not visible" };
    element.scrollIntoViewIfNeeded(true);
    return { ok: lectern.inspect(element).area };
  }

  const fileInput = (element) => [element, element.control].find((it) => it?.type === "file");
  const upload = (element, { count }) => {
    const input = fileInput(element);
    if (input?.disabled) return { blocked: "is disabled" };
    return input && count > 1 && !input.multiple ? { refused: "takes only one file" } : { ok: input ? lectern.keyOf(input) : "" };
  };
  const steps = { aim, focus, edit, choose, fill, scroll, area, upload, inspect: (element) => ({ ok: lectern.inspect(element) }) };

  let hasChanged = false;
  let earlier = new WeakSet();
  const changes = new MutationObserver(() => {
    hasChanged = true;
    changes.disconnect();
  });
  lectern.beginAction = () => {
    says("act");
    lectern.takeMiss();
    lectern.fieldPoint = undefined;
    hasChanged = false;
    earlier = new WeakSet(document.getAnimations());
    changes.observe(document, { subtree: true, childList: true, characterData: true });
  };

  lectern.step = (name, key, options) => {
    const element = key && lectern.element(key);
    if (key && !element) return "gone";
    lectern.beginAction();
    return steps[name](element || null, options);
  };

  // A download, or a link for another program, leaves no trace on the page.
  let handedOff;
  globalThis.navigation?.addEventListener("navigate", ({ destination: { url }, downloadRequest }) => {
    if (downloadRequest !== null || !/^(?:https?|about|blob|data):/.test(url)) handedOff = url.slice(0, 300);
  });
  lectern.takeHandedOff = () => {
    const url = handedOff;
    handedOff = undefined;
    return url;
  };

  // Waits a moment for the timers and transitions that the action set off, and says what is still to come.
  lectern.awaitEffects = async (waitsForTimers) => {
    const reveals = (animation) => !/color|shadow|outline|fill|stroke|decoration|border|background/.test(animation.transitionProperty ?? "");
    const isNew = (animation) => animation.playState === "running" && !earlier.has(animation) && animation.effect?.getComputedTiming().endTime <= 1000;
    const isBusy = () => waitsForTimers && (says("due", 1000) || document.getAnimations().some((it) => isNew(it) && reveals(it)));
    await pause(0);
    for (let checks = 0; checks < 12 && isBusy(); checks++) await pause(8);
    return { isBusy: isBusy(), hasLateTimer: says("due", 3000), hasChanged };
  };
})();
