// Explores the main content, one step for each call of `lectern.explore`. Between calls, `explore/mod.rs` waits.
(() => {
  const { all, lineage, textOf } = lectern.page;
  const { capture, markGap, replace } = lectern.trees;
  const { finishAnimations, progress, restrain, sendClicks } = lectern.controls;
  const { folds, more, pagers, story, tabs } = lectern;
  const { innerPanes, page } = lectern.scrolling;
  /** Of panes within panes. */
  const MAX_DEPTH = 8;
  const MAX_ROUNDS = 300;
  /** What hides other content comes first, so that each pane is explored once. */
  const KINDS = [tabs, pagers, innerPanes, folds, more, page];
  const HELD_SCRIPTS =
    "script[type]:not([type=''], [type=module], [type$=javascript], [type*=json], [type=importmap], [type=speculationrules], [type*=template], [type*=html]), script[data-src]:not([src]), script[type*=lazy], script[type*=delay]";

  /** The page before the latest press, for when that breaks it or leads elsewhere. @type {{tree: Tree, size: number, headline: string} | undefined} */
  let checkpoint;
  let hasLeft = false;

  /** Marks what is still closed. @param {HTMLElement} root */
  function markRest(root) {
    for (const kind of [tabs, pagers, folds, more]) for (const task of tasksOf(kind, root)) markGap(...kind.gap(task));
    markUnreachable(root);
  }

  /** Marks what shows signs of more, and that we have no way to open. @param {HTMLElement} root */
  function markUnreachable(root) {
    for (const list of lectern.sweep.hollows(root).filter((it) => !isEdited(it))) markGap(list, "rows");
    for (const question of folds.undeclared(root).filter((it) => !isEdited(it))) markGap(question, "panes");
  }

  /** @type {(element: HTMLElement) => boolean} */
  const isEdited = (element) => lineage(element).some((it) => lectern.edits.has(it));
  /** @type {(kind: Record<string, any>, root: HTMLElement) => any[]} */
  const tasksOf = (kind, root) => kind.find(root).filter((task) => !kind.gap || !isEdited(kind.gap(task)[0]));

  function takeCheckpoint() {
    checkpoint = {
      tree: capture(document.documentElement),
      size: document.body.textContent.length,
      headline: textOf(story.headline),
    };
  }

  /** Whether a press has taken the page away: an application has crashed, or has gone to another of its views. */
  function isLost() {
    const hasHeadline = () => all(document.body, "h1").some((it) => textOf(it) === checkpoint.headline);
    const hasMoved = progress.destination?.isSameDocument && checkpoint.headline && !hasHeadline();
    return (
      hasMoved || (document.body.textContent.length < checkpoint.size / 2 && (!checkpoint.headline || !hasHeadline()))
    );
  }

  /** Takes a step of each, and waits once for all. @param {Steps<void>[]} tasks @returns {Steps<void>} */
  async function* together(tasks) {
    while (tasks.length) {
      const steps = await Promise.all(tasks.map((task) => task.next()));
      tasks = tasks.filter((_, index) => !steps[index].done);
      if (tasks.length) yield { wait: Math.max(...steps.map(({ value }) => value?.["wait"] ?? 0)) };
    }
  }

  /** @param {HTMLElement} root @param {number} depth @returns {Steps<void>} */
  async function* explore(root, depth) {
    const within = (part) => explore(part, depth + 1);
    let latest;
    for (let round = 0; root.isConnected && !hasLeft; round++) {
      if (progress.isOver || depth > MAX_DEPTH || round === MAX_ROUNDS) return markRest(root);
      let found = [];
      const kind = KINDS.find((it) => (found = tasksOf(it, root)).length);
      if (!kind) return markUnreachable(root);
      const isPress = Boolean(kind.gap);
      if (isPress && depth === 0 && (!checkpoint || (kind === more && latest !== more))) takeCheckpoint();
      latest = kind;
      const batch = kind === tabs ? tabs.apart(found) : [];
      for (const task of batch.length > 1 ? [found[0]] : found) {
        // An earlier one of this round may have dealt with it, or rebuilt it.
        if (task !== found[0] && !kind.isDue(task)) continue;
        progress.destination = null;
        yield* batch.length > 1 ? together(batch.map((it) => kind.read(it, within))) : kind.read(task, within);
        if (!isPress || !checkpoint || !isLost()) continue;
        hasLeft = true;
        // A "read more" that leads elsewhere is a link, and the page is whole without what it leads to.
        if (kind !== more || !progress.destination) checkpoint.tree.opening[3] = { gap: kind.gap(task)[1] };
        return;
      }
    }
  }

  /** @param {Status} status @returns {Steps<void>} */
  async function* steps({ presses, onlyGets, stopsWhenScrolled }) {
    if (presses) {
      restrain(onlyGets);
      story.remember();
      if (lectern.awaitsPointer()) {
        // Scripts that are held back may ask for a true event.
        for (const type of ["mousemove", "mousemove", "pointermove", "mouseover"])
          document.body.dispatchEvent(new MouseEvent(type, { bubbles: true, clientX: 2, clientY: 2 }));
        if (document.querySelector(HELD_SCRIPTS)) yield "pointer";
        else if (!page.find(document.body).length) yield { wait: 3500 };
      }
      for (const task of page.find(document.body)) yield* page.read(task);
      if (stopsWhenScrolled) {
        scrollTo({ top: 0, behavior: "instant" });
        yield "done";
      }
      yield* explore(document.body, 0);
      finishAnimations();
    } else {
      markRest(document.body);
    }
    if (hasLeft) return replace(document.documentElement, [checkpoint.tree]);
    folds.noteMounted(document.body);
    const address = story.restore();
    if (address) yield { address };
  }

  /** @type {Steps<void> | undefined} */
  let running;
  /** Goes on to the next thing to wait for. @param {Status} state */
  lectern.explore = async (state) => {
    Object.assign(progress, { isOver: state.isOver, failures: state.failures.own, anyFailures: state.failures.all });
    running ??= steps(state);
    const { value } = await running.next();
    sendClicks();
    return value ?? "done";
  };
})();
