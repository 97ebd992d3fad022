// Runs in the page's own world, because only there can its calls be seen. It reports to probe.js by events,
// so the most that a page can do by tampering is to be read sooner or later than it should.
(() => {
  const dispatch = EventTarget.prototype.dispatchEvent.bind(window);
  const Report = FocusEvent; // Its relatedTarget carries an element from one world to the other.
  const report = (what, relatedTarget) => dispatch(new Report(`lectern-${what}`, { relatedTarget }));
  const before = (owner, name, hook) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, values) => Reflect.apply(target, self, hook(values) ?? values),
      construct: (target, values, as) => Reflect.construct(target, hook(values) ?? values, as),
    });
  };
  const once = (what) => {
    let isReported = false;
    return () => {
      if (!isReported) report(what);
      isReported = true;
    };
  };

  // A person sees what is in a closed shadow root too.
  before(Element.prototype, "attachShadow", ([options]) => [{ ...options, mode: "open" }]);

  before(IntersectionObserver.prototype, "observe", ([target]) => {
    if (target instanceof Element) report("watched", target);
  });
  const scrolls = once("scrolls");
  before(EventTarget.prototype, "addEventListener", ([type]) => (type === "scroll" ? scrolls() : undefined));
  const animates = once("animates");
  before(window, "requestAnimationFrame", animates);
  before(ResizeObserver.prototype, "observe", animates);
})();
