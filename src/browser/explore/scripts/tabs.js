// Tabs and billing switches: each choice is shown in turn, and what differs is written under its label.
(() => {
  const {
    MAIN,
    all,
    commonAncestor,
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
  const { attribute, capture, hasOwnText, markGap, omit, partsOf, replace, text, wrap } = lectern.trees;
  const {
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
    paneOf,
    progress,
    says,
    submits,
  } = lectern.controls;
  const MAX_TABS = 40;
  const LONGEST_LABEL = 80;
  /** In characters, from a billing switch to the first price. */
  const PRICE_DISTANCE = 600;
  const DECLARED = "[role=tab], [data-toggle=tab], [data-bs-toggle=tab], [data-toggle=pill], [data-bs-toggle=pill]";
  const TAB_NAMES = /(?:^|[\s_-])tab(?:s|list|bar|bed)?(?:$|[\s_-])|[a-z]Tabs?(?:$|[\s_A-Z-])/;
  const SLIDES = /slide|carousel|swiper/i;
  const SELECTED = /(?:^|[\s_-])(?:active|selected|current|checked)(?:$|\s)/i;
  const PRICE = /\p{Sc}\s?\d|\d\s?(?:\p{Sc}|kr\b|zł|Kč|円|元|[A-Z]{3}\b)/u;

  /** @typedef {{controls: HTMLElement[], labels: string[], isBilling?: boolean, isSwitch?: boolean, strip?: HTMLElement, panes?: HTMLElement[], isRestored?: boolean}} Group */

  /** @type {(control: HTMLElement) => boolean} */
  const isSelected = (control) =>
    control.matches("[aria-selected=true], [aria-checked=true], [aria-pressed=true], [data-state=active], :checked") ||
    Boolean(control["control"]?.checked) ||
    [control, parentOf(control)].some(
      (it) =>
        SELECTED.test(it.getAttribute("class") ?? "") &&
        !it.querySelector(`${DECLARED}, button + button, label + label`),
    );

  /** @type {(controls: HTMLElement[], keyOf: (control: HTMLElement) => unknown) => Group[]} */
  const groupsOf = (controls, keyOf) =>
    [...Map.groupBy(controls, keyOf).values()].map((controls) => ({ controls, labels: controls.map(labelOf) }));

  /** @param {HTMLElement} root @returns {Group[]} */
  function findTabs(root) {
    const stripOf = (tab) =>
      tab.closest("[role=tablist]") ??
      lineage(tab)
        .slice(1, 4)
        .find((it) => it.querySelectorAll(DECLARED).length > 1) ??
      tab;
    const isNamed = (control) =>
      !control.matches(DECLARED) &&
      !acts(control) &&
      lineage(control)
        .slice(0, 3)
        .some((it) => TAB_NAMES.test(it.getAttribute("class") ?? "") && !it.querySelector(DECLARED));
    const isFold = (tab) => tab.matches("[role=tab][aria-expanded]:not([aria-selected])");
    const isChoice = (control) => control.localName !== "label" || control["control"]?.type === "radio";
    const named = groupsOf(
      all(
        root,
        '[class*="tab" i] > :is(button, label, a), [class*="tab" i] > * > :is(button, label, a), :is(button, li, div)[class*="tab" i]:not(:has(button, a, p, div))',
      ).filter((it) => isNamed(it) && isChoice(it) && shows(it)),
      (it) => (parentOf(it).childElementCount > 1 ? parentOf(it) : parentOf(parentOf(it))),
    );
    // A class says little, so its strip must look like one: alike, with nothing else in it, and exactly one chosen.
    const isStrip = ({ controls, labels }) =>
      controls.filter(isSelected).length === 1 &&
      textOf(commonAncestor(controls)).length <= labels.join(" ").length + 4;
    const groups = [
      ...groupsOf(
        all(root, DECLARED).filter((it) => shows(it) && !isFold(it)),
        stripOf,
      ),
      ...named.filter(isStrip),
    ];
    // Tabs that are styled radio buttons work with no script, and extraction knows them.
    const isStyled = ({ controls }) =>
      controls[0]["control"] && !commonAncestor(controls).contains(controls[0]["control"]);
    return groups.filter(
      (group) => !isStyled(group) && !group.controls.every((tab) => isMounted(paneOf(tab)) || !textOf(tab)),
    );
  }

  /** A pair of choices, or one switch, between monthly and yearly prices. @param {HTMLElement} root @returns {Group[]} */
  function findBilling(root) {
    const period = (label) => ["monthly", "yearly"].filter((phrase) => says(phrase, label)).join();
    const isNear = (it) => it.textContent.length < 100;
    const mentionsYears = (control) =>
      lineage(control)
        .slice(0, 4)
        .some(
          (it) =>
            isNear(it) &&
            says("yearly", `${it.textContent.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")} ${it.ariaLabel ?? ""}`),
        );
    const controls = all(root, "button, label, [role=radio], [role=tab], [role=switch], input[type=checkbox]").filter(
      (it) => isNear(it) && mentionsYears(it) && !it.closest("form[method=post i]"),
    );
    // "Subscribe yearly" is no choice of period, unless the control says that it is one.
    const declaresChoice = (it) =>
      it.matches("[role=radio], [role=tab], [aria-pressed]") || it["control"]?.type === "radio";
    const isChoice = (it) =>
      shows(it) &&
      /^[a-z]+$/.test(period(labelOf(it))) &&
      (declaresChoice(it) || (it.localName === "button" && !it.role && says("period", labelOf(it))));
    const pairs = groupsOf(controls.filter(isChoice), (it) =>
      lineage(it).find((outer) => textOf(outer) !== textOf(it)),
    ).filter(({ labels }) => new Set(labels.map(period)).size === 2);
    const switches = controls
      .filter((it) =>
        it.matches(
          "[role=switch], input[type=checkbox], button:empty, button[aria-checked], button:has(> :only-child:empty)",
        ),
      )
      .flatMap((control) => {
        const around = lineage(control)
          .slice(0, 4)
          .filter((it) => isNear(it) && shows(it));
        const words = around.length ? lectern.page.textNodes(around.at(-1)).map((node) => node.data.trim()) : [];
        const [monthly, yearly] = ["monthly", "yearly"].map((phrase) => words.find((it) => period(it) === phrase));
        const isAboutPay = /%|bill|pay|pric/i.test(`${words.join(" ")} ${around.map(namesOf)} ${control.ariaLabel}`);
        if (!yearly || !(monthly || isAboutPay) || pairs.some((pair) => around.at(-1).contains(pair.controls[0])))
          return [];
        const labels = [monthly ?? "Monthly", yearly];
        if (words.indexOf(monthly) > words.indexOf(yearly)) labels.reverse();
        return [
          {
            controls: [control],
            labels: control.matches(":checked, [aria-checked=true], [aria-pressed=true]") ? labels.reverse() : labels,
            isSwitch: true,
            strip: around.findLast((it) => !PRICE.test(it.textContent)),
          },
        ];
      });
    // A price list follows its switch. On a page of settings, the same switch changes an account.
    const hasPrices = ({ controls, strip = commonAncestor(controls) }) => {
      const after = document.createRange();
      after.selectNodeContents(strip.closest(MAIN) ?? document.body);
      if (strip.getRootNode() === document) after.setStartAfter(strip);
      return PRICE.test(after.toString().replace(/\s+/g, " ").slice(0, PRICE_DISTANCE));
    };
    return [...pairs, ...switches].filter(hasPrices).map((group) => ({ ...group, isBilling: true }));
  }

  /** @param {HTMLElement} root @returns {Group[]} */
  function find(root) {
    const isOpen = ({ controls, labels }) => {
      const strip = commonAncestor(controls);
      const isUsable =
        labels.length > 1 && labels.every((label) => label.length <= LONGEST_LABEL) && !controls.some(isLink);
      return isUsable && !controls.some((it) => handled.has(it)) && isContent(parentOf(strip.closest("nav") ?? strip));
    };
    return [...findBilling(root), ...findTabs(root)].filter(isOpen);
  }

  /** What stands beside the strip and beside each of its ancestors, nearest first. @param {HTMLElement} strip @param {number} levels */
  function neighbours(strip, levels) {
    const line = lineage(strip);
    const top = line.findIndex((it) => it.matches(`${MAIN}, body`));
    const pictures = (element) =>
      all(element, "img, iframe, canvas")
        .filter(shows)
        .map((it) => it["src"] ?? "canvas")
        .join();
    const look = (element) => ({ element, sign: textOf(element) + pictures(element) });
    return line.slice(0, Math.min(top, levels)).map((own) =>
      [...own.parentNode.children]
        .filter((it) => it !== own)
        .map(look)
        .filter(({ sign }) => sign),
    );
  }

  /**
   * What to write for each part of the last version, which is the live one and was the first on the page.
   * @param {Tree[][]} versions @param {string[]} labels @param {boolean} isBilling @returns {Part[][]}
   */
  function combine(versions, labels, isBilling) {
    const live = versions.at(-1);
    const inOrder = (list) => [list.at(-1), ...list.slice(0, -1)];
    const isAligned = versions.every((parts) => parts.length === live.length);
    const columns = isAligned ? live.map((_, index) => versions.map((parts) => parts[index])) : [];
    const differs = (column) => column.some((tree) => text(tree) !== text(column[0]));
    const canEnter = (column) =>
      column.every(
        (tree) =>
          !hasOwnText(tree) &&
          tree.opening[0] === column[0].opening[0] &&
          !/^(?:pre|p|td|th)$/.test(tree.opening[0]) &&
          text(tree).length > 30 &&
          partsOf(tree).length > 0,
      );
    const isOnePane =
      columns.length === 1 &&
      columns[0].every((tree) => tree.element === live[0].element && attribute(tree, "role") !== "tabpanel") &&
      !/^(?:table|[uod]l)$/.test(live[0].opening[0]);
    if (isAligned && !columns.some(differs)) return live.map((part) => [part]);
    /** @param {Tree[]} column */
    const enter = (column) => {
      const inner = column.map(partsOf);
      const written = combine(inner, labels, isBilling);
      // A pane that an earlier choice showed may still be there, hidden.
      const shown = new Set(inner.flat().map((it) => it.element));
      const children = column
        .at(-1)
        .children.flatMap(
          (child) =>
            written[inner.at(-1).indexOf(child)] ??
            (typeof child !== "string" && shown.has(child.element) ? [] : [child]),
        );
      return [{ ...column.at(-1), text: undefined, children }];
    };
    // Prices change here and there among words that stay, and those words should stand once.
    if (isAligned && (isBilling || isOnePane) && (columns.length > 1 || canEnter(columns[0]))) {
      return columns.map((column) =>
        differs(column) && canEnter(column)
          ? enter(column)
          : combine(
              column.map((tree) => [tree]),
              labels,
              isBilling,
            )[0],
      );
    }
    const isCell = live.length === 1 && /^(?:td|th)$/.test(live[0].opening[0]);
    // A price shares a line with its label.
    const isShort = isBilling && versions.every((parts) => parts.length === 1 && text(parts[0]).length <= 30);
    const inline = (part) =>
      typeof part === "string"
        ? part
        : {
            ...part,
            opening: [
              /^(?:div|p|h\d)$/.test(part.opening[0]) ? "span" : part.opening[0],
              part.opening[1].replace(/display:(?:block|grid)/, "display:flex"),
              ...part.opening.slice(2),
            ],
            children: part.children.map(inline),
          };
    const labelled = (parts, paneLabel) =>
      isShort
        ? wrap([{ opening: ["span", "display:inline;", [], { paneLabel }], children: parts.map(inline) }], {
            explored: true,
          })
        : wrap(parts, { paneLabel });
    const panes = inOrder(
      versions.map((parts, index) => labelled(isCell ? parts.flatMap((it) => it.children) : parts, labels[index])),
    );
    return live.map((_, index) => (index ? [] : isCell ? [{ ...live[0], text: undefined, children: panes }] : panes));
  }

  /** The groups that have been read. Two of them may change the same panes. @type {Group[]} */
  let finished = [];

  /** @param {Group} group @param {Explore} explore @returns {Steps<void>} */
  async function* read(group, explore) {
    const { controls, labels, isBilling, isSwitch } = group;
    const finders = controls.map(locator);
    const live = () => finders.map((find) => find()).filter(Boolean);
    const switchStrip = group.strip && locator(group.strip);
    const strip = () => switchStrip?.() ?? commonAncestor(live());
    const first = isSwitch ? 0 : Math.max(0, controls.findIndex(isSelected));
    const others = [...labels.keys()].filter(
      (index) => index !== first && labels[index] && (isSwitch || !isDisabled(controls[index])),
    );
    const [versions, names] = [[], []];
    const ownPane = controls.map(paneOf).find(Boolean);
    let levels = ownPane && !isBilling ? lineage(strip()).findIndex((it) => contains(it, ownPane)) : Infinity;
    let hasPressed = false;
    let isWhole = others.length <= MAX_TABS;
    controls.forEach((it) => handled.set(it, true));
    // The first comes last, so that the page is left as it was.
    for (const index of [...others.slice(0, MAX_TABS), first]) {
      const control = finders[isSwitch ? 0 : index]();
      if (index === first && !hasPressed) break;
      if (!control || (progress.isOver && index !== first) || (submits(control) && !control.role)) {
        isWhole = false;
        continue;
      }
      const [before, failures] = [neighbours(strip(), levels), progress.failures];
      let shown = [];
      const hasChanged = () => {
        const changes = live().length
          ? neighbours(strip(), levels).map((now, level) =>
              now.filter(({ sign }) => !before[level]?.some((it) => it.sign === sign)),
            )
          : [];
        const nearest = changes.findIndex((it) => it.length);
        shown = (isBilling ? changes.flat() : (changes[nearest] ?? [])).map(({ element }) => element);
        // A carousel beside the panes turns by itself, and what wraps a pane may hold the other panes too.
        const pane = !isBilling && paneOf(control);
        const holdsPane = (it) => pane && contains(it, pane) && shows(pane);
        shown = shown
          .filter((it) => holdsPane(it) || !pane || !SLIDES.test(namesOf(it)))
          .map((it) => (holdsPane(it) ? pane : it));
        if (nearest >= 0 && !isBilling) levels = nearest + 1;
        return shown.length > 0 && !shown.some(isLoading);
      };
      click(control);
      hasPressed = true;
      const hasCome = yield* effect(hasChanged);
      if (hasCome && finishAnimations()) await nextFrame();
      live().forEach((it) => handled.set(it, true));
      const pane = paneOf(control);
      const isEmpty = pane
        ? !pane.textContent.trim() && !pane.querySelector("img, iframe, video")
        : control.role === "tab" && control.isConnected && !isSelected(control);
      if (progress.failures > failures && shown.map(textOf).join("").length < 80) isWhole = false;
      if (!hasCome && (isEmpty || shown.length || progress.isOver)) isWhole = false;
      if (!shown.length) continue;
      const crossing = finished.filter(
        (other) =>
          other.panes.some((pane) => shown.some((it) => contains(it, pane) || contains(pane, it))) &&
          `${other.labels}` !== `${labels}`,
      );
      shown.forEach(forget);
      const places = shown.map(locator);
      for (const other of crossing.filter((it) =>
        it.controls.every((control) => control.isConnected && shows(control) && handled.has(control)),
      )) {
        finished = finished.filter((it) => it !== other);
        yield* read(other, explore);
      }
      for (const place of places) if (place()) yield* explore(place());
      group.panes = places.map((place) => place()).filter(Boolean);
      versions.push(group.panes.map(capture));
      names.push(labels[index]);
      if (index === first) group.isRestored = true;
    }
    if (!live().length) return;
    if (versions.length && !group.isRestored) isWhole = false;
    if (versions.length > 1 && versions.at(-1).length) {
      versions.flat().forEach(({ element }) => omit(element));
      combine(versions, names, isBilling).forEach((parts, index) => replace(versions.at(-1)[index].element, parts));
      finished.push(group);
      const isBare = textOf(strip()).length <= labels.join(" ").length + 30;
      (isBare ? [strip()] : live()).forEach(omit);
      // Groups that keep in step have just been read too.
      for (const twin of find(parentOf(strip())))
        if (
          `${twin.labels}` === `${labels}` &&
          kindOf(twin.controls[0]) === kindOf(controls[0]) &&
          group.panes.length > 1
        )
          twin.controls.forEach((it) => (handled.set(it, true), omit(it)));
    }
    if (!isWhole) markGap(parentOf(strip()), "panes");
  }

  /** The groups that can be read at the same time: each has its panes in an element that holds no other. @param {Group[]} groups */
  function apart(groups) {
    const homes = groups.map(
      ({ controls, isBilling }) =>
        !isBilling &&
        controls.map(paneOf).some(Boolean) &&
        commonAncestor([...controls, ...controls.map(paneOf).filter(Boolean)]),
    );
    return groups.filter(
      (group, index) =>
        homes[index] &&
        groups.every((other) => other === group || !contains(homes[index], other.controls[0])) &&
        !homes.some((home, at) => home && at !== index && contains(home, group.controls[0])),
    );
  }

  lectern.tabs = {
    apart,
    find,
    read,
    isDue: ({ controls }) => controls.every((it) => it.isConnected && shows(it) && !handled.has(it)),
    gap: ({ controls }) => [controls[0], "panes"],
  };
})();
