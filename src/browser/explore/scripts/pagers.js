// Tables and lists that turn their pages in place. The rows of all pages are written as one list.
(() => {
  const { MAIN, all, contains, isContent, isLoading, kindOf, lineage, locator, namesOf, parentOf, shows, textOf } =
    lectern.page;
  const { attribute, capture, hasOwnText, markGap, omit, partsOf, replace, text, wrap } = lectern.trees;
  const { BUTTONS, acts, click, effect, forget, handled, isDisabled, isLink, progress, says, submits } =
    lectern.controls;
  const MAX_PAGES = 100;
  const LONGEST_BAR = 200;
  const BAR_NAMES = /pagina|pager|paging/i;
  const SLIDES = /slide|carousel|swiper|slick|calendar|picker|wizard|stepper/i;
  const ROWS = "tr, [role=row]";
  const ARROW = /^[›>→❯▶⟩]$/;
  const CURRENT =
    '[aria-current]:not([aria-current=false]), [class*="active" i], [class*="current" i], [class*="selected" i], :disabled';

  /** @typedef {{bar: HTMLElement, list: HTMLElement}} Pager */

  /** @type {(control: HTMLElement) => boolean} */
  const saysNext = (control) =>
    [control.textContent, control.ariaLabel, control.title, control["value"]].some(
      (label) => typeof label === "string" && label && (says("next", label) || ARROW.test(label.trim())),
    );
  /** @type {(element: HTMLElement) => boolean} */
  const isNamedBar = (element) =>
    BAR_NAMES.test(`${namesOf(element)} ${element.ariaLabel}`) &&
    element.textContent.length < 3 * LONGEST_BAR &&
    textOf(element).length < LONGEST_BAR &&
    !element.querySelector(ROWS);

  /** The control that leads to the following page, unless this is the last. @param {HTMLElement} bar */
  function nextIn(bar) {
    const controls = all(bar, `${BUTTONS}, li, [class*="next" i]`).filter(
      (it) => shows(it) && !it.querySelector("button, a"),
    );
    const isNamedNext = (it) =>
      [it, parentOf(it)].some(
        (named) => /next(?!-?(?:5|last))/i.test(namesOf(named)) && !/jump|last/i.test(namesOf(named)),
      );
    const current = all(bar, CURRENT)
      .map((it) => it.textContent.trim())
      .find((it) => /^\d+$/.test(it));
    const next =
      controls.find(saysNext) ??
      controls.find(isNamedNext) ??
      controls.find((it) => it.textContent.trim() === `${Number(current) + 1}` || it.textContent.trim() === "»");
    return next && !isDisabled(next) && !isLink(next) && !next.matches("[aria-haspopup], [role=switch]")
      ? next
      : undefined;
  }

  /** @type {(element: Element) => boolean} */
  const isList = (element) =>
    element.childElementCount > 2 &&
    [...Map.groupBy(element.children, kindOf).values()].some(
      (alike) =>
        alike.length > 2 &&
        alike.filter((it) => it.textContent.trim() && !it.matches("p, button, option, td, th, span, a:not(:has(*))"))
          .length > 2,
    );

  /** The nearest rows beside the bar. @param {HTMLElement} bar */
  function listOf(bar) {
    const holdsRows = (it) =>
      shows(it) && !isNamedBar(it) && (it.querySelectorAll(ROWS).length > 1 || all(it, "*").some(isList));
    for (const own of lineage(bar).slice(0, 6)) {
      if (own.matches(`${MAIN}, body`)) return;
      const siblings = /** @type {HTMLElement[]} */ ([...own.parentNode.children]);
      const at = siblings.indexOf(own);
      const beside = [...siblings.slice(0, at).reverse().slice(0, 3), ...siblings.slice(at + 1, at + 3)];
      const isOneOfMany = (it) =>
        siblings.filter((other) => kindOf(other) === kindOf(it)).length > 2 && !it.querySelector(ROWS);
      const list = beside.find((it) => it.querySelector(ROWS) && holdsRows(it)) ?? beside.find(holdsRows);
      if (list && !isOneOfMany(list)) return list;
      if (isList(parentOf(own))) return parentOf(own);
    }
  }

  /** @param {HTMLElement} root @returns {Pager[]} */
  function find(root) {
    const named = all(
      root,
      '[class*="pagina" i], [class*="pager" i], [class*="paging" i], [id*="pagina" i], [id*="pager" i], [aria-label*="pagina" i]',
    ).filter(isNamedBar);
    // "Next" alone may be a step of a form. A pager also counts, as in "1 to 10 of 60", or can go back.
    const counts = (bar) =>
      [bar, bar.previousElementSibling, bar.nextElementSibling].some(
        (it) => it?.textContent.length < LONGEST_BAR && /\d\D+\d/.test(textOf(it)),
      );
    const barOf = (button) =>
      lineage(button)
        .slice(0, 3)
        .findLast((it) => it === button || (textOf(it).length < LONGEST_BAR && !it.querySelector(ROWS)));
    const bare = all(root, BUTTONS)
      .filter(
        (it) =>
          it.childElementCount < 4 &&
          saysNext(it) &&
          !it.matches("[aria-expanded]") &&
          !it.closest("tbody tr, [role=gridcell], article li") &&
          !named.some((bar) => contains(bar, it)),
      )
      .map(barOf)
      .filter(counts);
    const bars = [...new Set([...named, ...bare])].filter(
      (bar, _, bars) => !bars.some((outer) => outer !== bar && contains(outer, bar)),
    );
    const isSlides = (bar) =>
      lineage(bar)
        .slice(0, 4)
        .some((it) => SLIDES.test(`${namesOf(it)} ${it.ariaRoleDescription}`));
    const isForm = (list) =>
      list.querySelector("textarea, input[type=radio], input[type=email], input[type=password], input[required]");
    const pagers = bars
      .filter((bar) => !handled.has(bar) && shows(bar) && nextIn(bar) && !isSlides(bar))
      .map((bar) => ({ bar, list: listOf(bar) }));
    return pagers.filter(
      ({ bar, list }) =>
        list &&
        !handled.has(list) &&
        isContent(list) &&
        (named.includes(bar) ||
          (!isForm(list) &&
            !/step/i.test(textOf(bar)) &&
            (list.querySelectorAll(ROWS).length > 3 || textOf(list).length > 200))),
    );
  }

  /** One part with the rows of all its pages. @param {Tree[]} pages @returns {Part[]} */
  function join(pages) {
    const [first] = pages;
    if (pages.every((page) => text(page) === text(first))) return [first];
    // A short text that changes counts the pages.
    if (hasOwnText(first)) return text(first).length < LONGEST_BAR / 2 ? [] : pages;
    const lists = pages.map(partsOf);
    const isRow = (part) =>
      /^(?:tr|li|article)$/.test(part.opening[0]) || /^(?:row|listitem|article)$/.test(attribute(part, "role"));
    const alike = [...Map.groupBy(lists[0], lectern.trees.kindOf).values()];
    const changes = (part) => lists[1].every((it) => text(it) !== text(part));
    const holdsRows =
      lists[0].some(isRow) ||
      alike.some(
        (parts) =>
          parts.filter(changes).length > 2 &&
          !parts.some((it) => /^(?:rowgroup|presentation)$/.test(attribute(it, "role"))),
      );
    if (!holdsRows && lists.every((parts) => parts.length === lists[0].length)) {
      return [
        {
          ...first,
          text: undefined,
          children: lists[0].flatMap((_, index) => join(lists.map((parts) => parts[index]))),
        },
      ];
    }
    // A heading, or a row of them, is on every page.
    const isRepeated = (part, index) => lists.every((parts) => parts[index] && text(parts[index]) === text(part));
    return [
      {
        ...first,
        text: undefined,
        children: lists.flatMap((parts, page) => parts.filter((part, index) => page === 0 || !isRepeated(part, index))),
      },
    ];
  }

  /** @type {(url: string, label: string) => Tree} */
  const nextLink = (url, label) =>
    wrap([
      { opening: ["a", "display:inline;", ["href", url, "rel", "next", "class", "pagination"]], children: [label] },
    ]);

  /** Content that continues at another address keeps a link to it. @param {HTMLElement} control @param {string} url */
  function linkTo(control, url) {
    if (control.isConnected) replace(control, [nextLink(url, textOf(control))]);
  }

  /** Fewer, larger pages are quicker to turn. @param {Pager} pager @returns {Steps<void>} */
  async function* enlarge({ bar, list }) {
    const around = lineage(bar).find((it) => contains(it, list));
    const rows = [...list.querySelectorAll(ROWS)].filter((row) => row.querySelector("td, [role$=cell]")).length;
    const sizeOf = (option) => (Number(option.value) < 0 ? Infinity : Number(option.value));
    const isSizes = (it) =>
      !contains(list, it) && !it.form && it.length > 1 && Number(it.value) === rows && [...it.options].every(sizeOf);
    const select = /** @type {HTMLSelectElement} */ (all(around, "select").find(isSizes));
    if (!select) return;
    const before = textOf(list);
    select.value = [...select.options].sort((a, b) => sizeOf(b) - sizeOf(a))[0].value;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
    if (Number(select.value) !== rows) yield* effect(() => textOf(list) !== before && !isLoading(list));
    const label = lineage(select).findLast((it) => textOf(it).length < LONGEST_BAR / 2 && !contains(it, list));
    omit(label ?? select);
  }

  /** @param {Pager} pager @param {Explore} explore @returns {Steps<void>} */
  async function* read(pager, explore) {
    const [bar, list] = [pager.bar, pager.list].map(locator);
    const around = locator(lineage(pager.bar).find((it) => contains(it, pager.list)));
    const counters = () =>
      around()
        ? all(around(), "p, div, span").filter(
            (it) =>
              !it.querySelector("div, p") &&
              !contains(list() ?? it, it) &&
              !contains(it, list()) &&
              it.textContent.length < LONGEST_BAR / 2 &&
              /\d/.test(it.textContent),
          )
        : [];
    const firstCounts = new Set(counters().map((it) => it.textContent));
    const mark = () => [bar(), list()].forEach((it) => it && handled.set(it, "pages"));
    const [pages, seen] = [[], new Set()];
    let gap = null;
    let link = null;
    mark();
    if (!progress.isOver) yield* enlarge(pager);
    while (list()) {
      mark();
      seen.add(textOf(list()));
      if (bar()) omit(bar());
      lectern.explored.add(list());
      yield* explore(list());
      pages.push(capture(list()));
      const next = bar() && nextIn(bar());
      if (!next) break;
      if (
        progress.isOver ||
        pages.length === MAX_PAGES ||
        submits(next) ||
        (acts(next) && !/^\d+$/.test(textOf(next)))
      ) {
        gap = "rows";
        break;
      }
      const [before, failures, hasSecondPage] = [
        textOf(list()),
        progress.anyFailures,
        all(bar(), "*").some((it) => it.textContent.trim() === "2"),
      ];
      progress.destination = null;
      click(next);
      const hasTurned = () => textOf(list()) !== before && textOf(list()) && !isLoading(list());
      const hasCome = yield* effect(() => hasTurned() || progress.destination?.isSameDocument === false);
      if (list()) forget(list());
      // A listing whose pages have addresses is read a page at a time, like one whose pager is links.
      if (progress.destination?.isNewEntry && (!progress.destination.isSameDocument || !list()?.querySelector(ROWS)))
        link = progress.destination.url;
      else if (progress.anyFailures > failures && textOf(list()).length < before.length / 2) gap = "rows";
      else if (
        !hasCome &&
        (textOf(list()) !== before ||
          progress.isOver ||
          progress.anyFailures > failures ||
          (pages.length === 1 && hasSecondPage))
      )
        gap = "rows";
      if (link || gap || !hasCome || seen.has(textOf(list()))) break;
      // A grid may keep its scroll position from page to page.
      for (const pane of all(list(), "div")) pane.scrollTop &&= 0;
    }
    mark();
    if (!list()) return void markGap(around() ?? document.body, "rows");
    if (bar()) omit(bar());
    replace(list(), [...join(pages), ...(link ? [nextLink(link, "›")] : [])]);
    const choosers = bar() ? all(parentOf(bar()), ":scope > :has(select, [role=combobox])") : [];
    choosers.filter((it) => !contains(it, list()) && textOf(it).length < LONGEST_BAR / 2).forEach(omit);
    for (const counter of counters()) if (!firstCounts.has(counter.textContent)) omit(counter);
    if (gap) markGap(list(), gap);
  }

  lectern.pagers = {
    find,
    read,
    isDue: ({ bar, list }) => bar.isConnected && !handled.has(list),
    linkTo,
    gap: ({ list }) => [list, "rows"],
  };
})();
