// Folds and tree rows. Most stay open once pressed; one that closes when the next opens is copied first.
(() => {
  const {
    MAIN,
    all,
    contains,
    isContent,
    isLoading,
    kindOf,
    lineage,
    locator,
    namesOf,
    nextFrame,
    parentOf,
    shows,
    textOf,
  } = lectern.page;
  const { capture, markGap, omit, replace } = lectern.trees;
  const {
    acts,
    click,
    effect,
    finishAnimations,
    handled,
    isDisabled,
    isLink,
    isMounted,
    labelOf,
    openDialogs,
    paneOf,
    pressKey,
    progress,
    submits,
  } = lectern.controls;
  /** How many are pressed in one step, once they are known not to close each other. */
  const BATCH = 25;
  const FOLD_NAMES = /accordion|collaps|disclosure|faq/i;
  const HEADER_NAMES = /head|title|trigger|toggle|question|summary/i;
  const HANDLES = [
    "button:not([aria-haspopup])",
    ...["switcher", "expand", "contracted", "toggle", "twist", "caret", "chevron", "arrow"].map(
      (name) => `[class*="${name}" i]`,
    ),
  ].join();
  const HEADINGS = "h1, h2, h3, h4, h5, h6, dt, [role=heading]";

  /** Equal for the folds of one accordion, or one level of a tree. @type {(control: HTMLElement) => string} */
  const groupOf = (control) => `${kindOf(control)} ${lineage(control).length}`;
  /** The groups whose folds are known to stay open, and those that open pop-ups. */
  const [independent, popUps] = [new Set(), new Set()];
  /** Those that ignore a press while another fold moves. */
  const serial = new Set();

  /** @type {(control: HTMLElement) => boolean} */
  const declaresState = (control) => control.matches("[aria-expanded], summary");

  /** The widest element around the control that holds no other of its group. @param {HTMLElement} control @param {HTMLElement[]} peers */
  function headOf(control, peers) {
    const line = lineage(control);
    const isOwn = (it) =>
      !it.matches(`${MAIN}, body`) &&
      !peers.some((peer) => peer !== control && contains(it, peer)) &&
      (peers.length > 1 || it.textContent.length < control.textContent.length + 400);
    // It must stay the same element when the fold has grown.
    if (!headLevels.has(control))
      headLevels.set(
        control,
        Math.max(
          1,
          line.findIndex((it) => !isOwn(it)),
        ) - 1,
      );
    return line[headLevels.get(control)] ?? control;
  }
  /** @type {WeakMap<Element, number>} */
  const headLevels = new WeakMap();

  /** The head, and a pane that stands after it. @param {HTMLElement} control @param {HTMLElement[]} peers */
  function sectionOf(control, peers) {
    const head = headOf(control, peers);
    const next = /** @type {HTMLElement} */ (head.nextElementSibling);
    const pane = paneOf(control);
    if (pane) return contains(head, pane) ? [head] : [head, pane];
    const isPane =
      next &&
      !peers.some((peer) => contains(next, peer)) &&
      (head.matches("tr, [role=row]") || textOf(head) === textOf(control));
    return isPane ? [head, next] : [head];
  }

  /** @param {HTMLElement} control @param {HTMLElement[]} peers */
  function isOpen(control, peers) {
    if (declaresState(control)) return control.ariaExpanded === "true" || control.matches("details[open] > summary");
    const section = sectionOf(control, peers);
    return section[0].matches("tr, [role=row]")
      ? textOf(section[1]) !== ""
      : section.map(textOf).join("").length > textOf(control).length + 3;
  }

  /** Every control that says that it is a fold, open or not, by its group. @param {HTMLElement} root @returns {HTMLElement[][]} */
  function groupsIn(root) {
    const isHeader = (it) =>
      (it.localName === "button" || (HEADER_NAMES.test(namesOf(it)) && getComputedStyle(it).cursor === "pointer")) &&
      textOf(it).length > 12;
    const isNamed = (it) =>
      isHeader(it) &&
      lineage(it)
        .slice(0, 4)
        .some((outer) => FOLD_NAMES.test(namesOf(outer))) &&
      !it.closest("[aria-expanded], details, [role=region]") &&
      !it.querySelector("[aria-expanded], button");
    const holders = all(
      root,
      '[class*="accordion" i], [class*="collaps" i], [class*="disclosure" i], [class*="faq" i], [id*="faq" i]',
    );
    const named = [...new Set(holders.flatMap((holder) => all(holder, "button, [class]")))].filter(isNamed);
    const rowHandles = all(
      root,
      'td[class*="expand" i] > button, td > button[class*="expand" i], td[class$="-control"]',
    ).filter((it) => textOf(it).length < 3 && !it.matches("[aria-expanded]") && shows(it));
    const outermost = [...named.filter((it) => !named.includes(parentOf(it))), ...rowHandles];
    // Alone, a button in a box of that name may be any button.
    const alike = [...Map.groupBy(outermost, groupOf).values()].filter((group) => group.length > 1);
    return [
      ...Map.groupBy(
        all(root, "[aria-expanded]:not([role=tab][aria-selected]), details > summary").filter(shows),
        groupOf,
      ).values(),
      ...alike,
    ];
  }

  /** @param {HTMLElement} root @returns {{controls: HTMLElement[], peers: HTMLElement[]}[]} */
  function find(root) {
    const holdsAll = (it) =>
      it.localName === "summary" ? isMounted(parentOf(it), it.textContent.trim().length) : isMounted(paneOf(it));
    const mayPress = (it) =>
      (!acts(it) || it.role === "treeitem") &&
      !isLink(it) &&
      !isDisabled(it) &&
      (declaresState(it) || !submits(it)) &&
      !it.closest("[role=toolbar], th, [role=columnheader]");
    // The same label above itself is a structure that holds itself, and has no end.
    const isRecursive = (it) =>
      opened.some(({ label, section }) => label && label === labelOf(it) && section.some((part) => contains(part, it)));
    // Some trees say that their leaves are closed too, and only hide the handle.
    const isLeaf = (it) =>
      it.role === "treeitem" && it.querySelector(HANDLES) && ![...it.querySelectorAll(HANDLES)].some(shows);
    // "Reply" and "Share" stand in a row of buttons, and open forms and menus.
    const isBeside = (it, other) =>
      other?.matches("button, a, [role=button]") &&
      Math.abs(other.getBoundingClientRect().top - it.getBoundingClientRect().top) < 8;
    const isAction = (it) =>
      !paneOf(it) &&
      textOf(it).split(" ").length < 3 &&
      !it.closest(`${HEADINGS}, tr, [role=row], [role=treeitem]`) &&
      [it.previousElementSibling, it.nextElementSibling].some((other) => isBeside(it, other));
    const isDue = (it, peers) =>
      !isLeaf(it) &&
      !isAction(it) &&
      handled.get(it) !== labelOf(it) &&
      !isOpen(it, peers) &&
      mayPress(it) &&
      !holdsAll(it) &&
      isContent(it) &&
      !isRecursive(it);
    const groups = groupsIn(root).filter(([first]) => !popUps.has(groupOf(first)));
    return groups
      .map((peers) => ({ peers, controls: peers.filter((it) => isDue(it, peers)) }))
      .filter(({ controls }) => controls.length);
  }

  /** @type {{label: string, section: HTMLElement[]}[]} */
  const opened = [];

  /** How much text in these parts floats above the page, as a pop-up does. @param {HTMLElement} control @param {HTMLElement[]} parts */
  function floatingText(control, parts) {
    const floats = (it) => !contains(it, control) && /absolute|fixed/.test(getComputedStyle(it).position);
    return parts
      .flatMap(lectern.page.textNodes)
      .filter((node) => shows(parentOf(node)) && lineage(parentOf(node)).some(floats)).length;
  }

  /** A row of a tree opens by its handle, or else by a key. @param {HTMLElement} control @param {boolean} isRetry */
  function toggle(control, isRetry = false) {
    if (isRetry && control.role === "treeitem") {
      control.focus({ preventScroll: true });
      pressKey(control, "ArrowRight", 39);
      if (control.ariaExpanded === "true") return;
    }
    if (control.matches("button, a, summary, [role=button]")) return click(control);
    const isOwn = (it) =>
      it !== control &&
      lineage(it).find((outer) => outer.matches("[aria-expanded], [role=treeitem]")) ===
        (control.closest("[aria-expanded]") ?? undefined) &&
      shows(it) &&
      !isLink(it) &&
      !acts(it);
    const handle = all(control, HANDLES).find(
      (it) =>
        isOwn(it) &&
        !textOf(it).match(/\p{L}{2}.*\s/u) &&
        (it.localName !== "button" || !textOf(it) || textOf(it) === textOf(control)),
    );
    if (handle || !control.matches("[role=treeitem], [role=row], [role=gridcell]")) return click(handle ?? control);
    const label = lectern.page.textNodes(control)[0]?.parentElement;
    if (label && control.role === "treeitem" && !acts(control) && !isLink(label) && !label.closest("button, label"))
      click(label);
    else pressKey(control, "ArrowRight", 39);
  }

  /** @param {{controls: HTMLElement[], peers: HTMLElement[]}} found @param {Explore} explore @returns {Steps<void>} */
  async function* read(found, explore) {
    const group = groupOf(found.peers[0]);
    const folds = found.peers.map((control) => ({
      find: locator(control),
      label: labelOf(control),
      isDue: found.controls.includes(control),
      copy: null,
      isRetried: false,
    }));
    const peers = () => folds.map((fold) => fold.find()).filter(Boolean);
    const markHandled = () =>
      folds.forEach(({ find, isDue }) => isDue && find() && handled.set(find(), labelOf(find())));
    const measure = (control) => {
      const section = sectionOf(control, peers());
      const around = parentOf(section[0]);
      const sum = (parts, of) => parts.reduce((total, it) => total + of(it), 0);
      return {
        section,
        size: sum(section, (it) => textOf(it).length),
        height: sum(section, (it) => it.getBoundingClientRect().height),
        rows: around.childElementCount,
        extent: around.scrollHeight,
      };
    };
    const keep = async function* (fold) {
      for (const part of sectionOf(fold.find(), peers())) yield* explore(part);
      if (fold.find()) fold.copy = sectionOf(fold.find(), peers()).map(capture);
    };
    markHandled();
    const due = folds.filter((fold) => fold.isDue);
    const mayCloseOthers = () => folds.length > 1 && !independent.has(group);
    const already = folds.filter((fold) => isOpen(fold.find(), peers()));
    if (already.length > 1) independent.add(group);
    for (const fold of already) sectionOf(fold.find(), peers()).forEach((it) => lectern.explored.add(it));
    if (already.length === 1 && mayCloseOthers()) yield* keep(already[0]);

    while (due.length && !progress.isOver && !popUps.has(group)) {
      const batch = due
        .splice(0, independent.has(group) && !serial.has(group) ? BATCH : 1)
        .filter((fold) => fold.find() && !isOpen(fold.find(), peers()));
      const [failures, dialogs, layers] = [progress.failures, openDialogs(), new Set(document.body.children)];
      const newcomers = () =>
        /** @type {HTMLElement[]} */ ([...document.body.children].filter((it) => !layers.has(it)));
      const befores = batch.map((fold) => measure(fold.find()));
      const floating = batch.length === 1 ? floatingText(batch[0].find(), befores[0].section) : 0;
      for (const fold of batch) toggle(fold.find(), fold.isRetried);
      const gainOf = (fold, before) => {
        const now = measure(fold.find());
        const hasRows =
          now.rows > before.rows ||
          (fold.find().matches("[role=treeitem], [role=row]") && isOpen(fold.find(), peers()));
        return {
          ...now,
          gain: now.size - before.size,
          hasGrown: hasRows || now.height > before.height + 4 || now.extent > before.extent + 4,
        };
      };
      const hasCome = (fold, index) => {
        const now = fold.find() && gainOf(fold, befores[index]);
        return !now || ((now.gain > 0 || now.hasGrown || newcomers().some(textOf)) && !now.section.some(isLoading));
      };
      const hasPopUp = () =>
        openDialogs().length > dialogs.length ||
        all(document.body, "[role=menu], [role=listbox], [role=tooltip]").some(
          (it) => shows(it) && batch.some((fold) => fold.find() && paneOf(fold.find())?.contains(it)),
        );
      const wasIgnored = (fold) => fold.find()?.ariaExpanded === "false" && !fold.isRetried;
      if (batch.length)
        yield* effect(() => batch.every((fold, index) => hasCome(fold, index) || wasIgnored(fold)) || hasPopUp());
      if (serial.has(group) || batch.some(wasIgnored)) {
        finishAnimations();
        await nextFrame();
        yield* effect(() => true);
      }
      markHandled();

      for (const [index, fold] of batch.entries()) {
        const control = fold.find();
        if (!control) continue;
        const { section, gain, height } = gainOf(fold, befores[index]);
        const pane = paneOf(control);
        if (
          batch.length === 1 &&
          (hasPopUp() ||
            (height <= befores[index].height + 4 && floatingText(control, [...section, ...newcomers()]) > floating))
        ) {
          popUps.add(group);
          toggle(control);
          pressKey(document.activeElement ?? document.body, "Escape", 27);
          if (pane) omit(pane);
          yield* effect(() => true);
          continue;
        }
        if (gain <= 0 && wasIgnored(fold)) {
          serial.add(group);
          due.push(Object.assign(fold, { isRetried: true }));
          continue;
        }
        section.forEach((it) => lectern.explored.add(it));
        const promisesContent =
          pane ||
          control.matches("[role=treeitem][aria-expanded=false]") ||
          control.localName === "summary" ||
          control.closest(HEADINGS) ||
          /[?？]$/.test(fold.label);
        const isEmpty = gain <= 0 && !section.some((it) => all(it, "img, iframe, video, canvas").some(shows));
        if (progress.failures > failures && gain < 80) markGap(control, "request");
        else if ((promisesContent && isEmpty) || section.some(isLoading)) markGap(control, "panes");
        opened.push({ label: fold.label, section: section.filter((it) => it !== control) });
        if (folds.some((other) => other !== fold && other.copy && other.find() && isOpen(other.find(), peers())))
          independent.add(group);
        if (mayCloseOthers()) yield* keep(fold);
      }
    }
    for (const fold of folds.filter((it) => it.copy && it.find() && !isOpen(it.find(), peers()))) {
      const [head] = sectionOf(fold.find(), peers());
      const pane = paneOf(fold.find());
      const isShared = peers().some((peer) => peer !== fold.find() && paneOf(peer) === pane);
      for (const part of [...fold.copy.map((it) => it.element), pane])
        if (part && !(isShared && part === pane)) omit(part);
      replace(head, fold.copy);
    }
    if (!popUps.has(group)) for (const fold of due) if (fold.find()) markGap(fold.find(), "panes");
  }

  /** Buttons that ask questions and show no answers, but do not say that they are folds. We do not press them. @param {HTMLElement} root */
  function undeclared(root) {
    const questions = all(root, "button:not([aria-expanded])").filter(
      (it) => /\S+\s\S+.*[?？]\W*$/.test(it.textContent) && !handled.has(it) && shows(it) && isContent(it),
    );
    const isClosed = (it, peers) =>
      sectionOf(it, peers)
        .map((part) => part.textContent.trim())
        .join("").length <=
      it.textContent.trim().length + 3;
    return [...Map.groupBy(questions, groupOf).values()]
      .filter((peers) => peers.length > 2)
      .flatMap((peers) => peers.filter((it) => isClosed(it, peers)));
  }

  /** A fold that needed no press is as much a part of the content as one that did. @param {HTMLElement} root */
  function noteMounted(root) {
    for (const control of all(root, "[aria-expanded][aria-controls]").filter(
      (it) => paneOf(it) && !acts(it) && shows(it) && textOf(it).length > 8 && isContent(it),
    )) {
      [control, paneOf(control)].forEach((it) => lectern.explored.add(it));
    }
  }

  lectern.folds = {
    find,
    noteMounted,
    read,
    isDue: ({ peers, controls }) => peers.every((it) => it.isConnected) && !handled.has(controls[0]),
    undeclared,
    gap: ({ controls }) => [controls[0], "panes"],
  };
})();
