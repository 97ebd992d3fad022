// Runs in the page's own world, because only there can its calls be seen. It reports to probe.js by events,
// so the most that a page can do by tampering is to be read sooner or later than it should.
(() => {
  const dispatch = EventTarget.prototype.dispatchEvent.bind(window);
  const Report = FocusEvent; // Its relatedTarget carries an element from one world to the other.
  const report = (what, relatedTarget) => dispatch(new Report(`lectern-${what}`, { relatedTarget }));
  const before = (owner, name, hook) => {
    if (!owner?.[name]) return;
    owner[name] = new Proxy(owner[name], {
      apply: (target, self, values) => Reflect.apply(target, self, hook(values, self) ?? values),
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
  before(Element.prototype, "attachShadow", ([options]) => (report("shadow"), [{ ...options, mode: "open" }]));

  before(IntersectionObserver.prototype, "observe", ([target]) => {
    if (target instanceof Element) report("watched", target);
  });
  for (const type of ["error", "unhandledrejection"]) addEventListener(type, once("throws"));
  const scrolls = once("scrolls");
  const points = once("points");
  const noteListener = (type, target) => {
    const isOfPage = !(target instanceof Element) || target === document.body || target === document.documentElement;
    if (type === "scroll") scrolls();
    else if (isOfPage && (type === "mousemove" || type === "pointermove" || type === "mouseover")) points();
    // An element is often given its listeners before it is in the page, where the report could not name it.
    else if (!isOfPage && (type === "wheel" || type === "mousewheel")) wheelTargets.push(target);
  };
  const wheelTargets = [];
  addEventListener("lectern-count-work", () => wheelTargets.splice(0, Infinity, ...wheelTargets.filter((it) => !it.isConnected).slice(-100)).forEach((it) => it.isConnected && report("wheel", it)));
  before(EventTarget.prototype, "addEventListener", ([type], target) => noteListener(type, target));
  for (const owner of [window, Document.prototype, HTMLElement.prototype]) {
    const property = Object.getOwnPropertyDescriptor(owner, "onscroll");
    Object.defineProperty(owner, "onscroll", { ...property, set: new Proxy(property.set, { apply: (set, self, values) => (scrolls(), Reflect.apply(set, self, values)) }) });
  }
  const animates = once("animates");
  before(window, "requestAnimationFrame", animates);
  before(ResizeObserver.prototype, "observe", animates);

  // What the request policy cannot refuse while a page is explored.
  addEventListener("lectern-explore", (event) => {
    const nothing = () => null;
    window.open = history.back = history.forward = history.go = nothing;
    if (event["detail"]) WebSocket.prototype.send = nothing;
  });
})();
