// "Load more" and "continue reading".
(() => {
  const { all, isContent, lineage, locator, parentOf, shows, textOf } = lectern.page;
  const { capture, markGap, omit, replace, wrap } = lectern.trees;
  const {
    BUTTONS,
    acts,
    click,
    effect,
    handled,
    isDisabled,
    isLink,
    isMounted,
    openDialogs,
    paneOf,
    pressKey,
    progress,
    says,
    submits,
  } = lectern.controls;
  const MAX_PRESSES = 50;
  /** A change of fewer characters than this is the label's own. */
  const LEAST_GAIN = 12;

  /** @type {(control: HTMLElement) => string} */
  const labelOf = (control) => (control.localName === "input" ? control["value"] : control.textContent.trim());

  /** @param {HTMLElement} root @returns {HTMLElement[]} */
  function candidates(root) {
    const jumps = (it) =>
      it.matches("a[href^='#']:not([role=button], [aria-expanded])") && paneOf(it) && shows(paneOf(it));
    const isControl = (it) => it.matches(BUTTONS) || getComputedStyle(it).cursor === "pointer";
    const isOffer = (it) =>
      it.childElementCount < 5 &&
      says("more", labelOf(it)) &&
      isControl(it) &&
      shows(it) &&
      !isLink(it) &&
      !it.querySelector("a[href], button");
    const offers = all(root, `${BUTTONS}, [class*="more" i], [class*="expand" i]`).filter(isOffer);
    const isOwn = (it) =>
      !offers.includes(parentOf(it)) &&
      !it.matches("summary, [role=tab], [aria-expanded=true]") &&
      !isMounted(paneOf(it));
    return offers.filter((it) => isOwn(it) && !acts(it) && !jumps(it) && !isDisabled(it) && isContent(it));
  }

  /** @type {(root: HTMLElement) => HTMLElement[]} */
  const find = (root) => candidates(root).filter((it) => handled.get(it) !== "more");

  /** Some buttons show the rest in a dialog. Its content is written in the button's place. @param {HTMLElement} control @param {HTMLElement} dialog */
  function takeDialog(control, dialog) {
    all(dialog, "button").forEach(omit);
    if (dialog.querySelector("input[type=password], input[type=email]")) markGap(control, "more");
    else replace(control, [wrap(capture(dialog).children)]);
    omit(dialog);
    pressKey(dialog, "Escape", 27);
    if (dialog instanceof HTMLDialogElement) dialog.close();
  }

  /** @param {HTMLElement} first @returns {Steps<void>} */
  async function* read(first) {
    const label = lectern.normalise(labelOf(first));
    const area = locator(
      lineage(first).find((it) => it === document.body || it.textContent.length > labelOf(first).length + 100),
    );
    const measure = () => ({
      shown: textOf(area()).length,
      all: document.body.textContent.length,
      height: area()?.scrollHeight,
    });
    const siblings = new Set(candidates(area()));
    for (let [control, presses] = [first, 0]; control; presses++) {
      handled.set(control, "more");
      if (progress.isOver || presses === MAX_PRESSES || submits(control)) return void markGap(control, "more");
      const [before, dialogs, failures] = [measure(), openDialogs(), progress.anyFailures];
      const gain = (now = measure()) => Math.max(now.shown - before.shown, now.all - before.all);
      const isSame = (it) => lectern.normalise(labelOf(it)) === label;
      const next = () => area() && candidates(area()).find((it) => isSame(it) && (it === control || !siblings.has(it)));
      const newDialog = () => openDialogs().find((it) => !dialogs.includes(it));
      // While it loads, a button is often disabled or gone.
      const hasCome = () =>
        progress.destination ||
        newDialog() ||
        (gain() > LEAST_GAIN && !(area() && lectern.page.isLoading(area()))) ||
        (measure().height !== before.height && (next() || control.ariaExpanded === "true"));
      progress.destination = null;
      click(control);
      yield* effect(hasCome);
      if (newDialog()) {
        takeDialog(control, newDialog());
        return void (yield* effect(() => true));
      }
      const after = measure();
      if (gain(after) <= LEAST_GAIN && progress.destination)
        return lectern.pagers.linkTo(control, progress.destination.url);
      if (progress.anyFailures > failures && gain(after) < 80)
        return void markGap(next() ?? area() ?? document.body, "more");
      control = next();
      if (control) handled.set(control, "more");
      if (control && after.shown < before.shown - LEAST_GAIN && presses > 0) {
        // It was a toggle whose label does not change.
        click(control);
        return void (yield* effect(() => true));
      }
      if (gain(after) > LEAST_GAIN) continue;
      // A lone word may be any button. A press that does nothing after others have worked has met the end.
      const isDead =
        control &&
        presses === 0 &&
        after.height === before.height &&
        (label.includes(" ") || !/^[\p{Script=Latin}]+$/u.test(label));
      if (isDead || (control && progress.isOver)) markGap(control, "more");
      return;
    }
  }

  lectern.more = {
    find,
    read,
    isDue: (control) => control.isConnected && find(control).length > 0,
    gap: (control) => [control, "more"],
  };
})();
