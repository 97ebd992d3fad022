// Runs in the page's own world of a session. It notes which elements listen for the mouse, and which timers the
// latest action set off. It answers elements.js by events, so tampering changes no more than a hint or a wait.
(() => {
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const wrap = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));

  // No content security policy covers WebRTC, by which the session's written site could reach any server.
  if ([self.origin, ...location.ancestorOrigins].includes("http://site.lectern.localhost")) {
    for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];
  }

  const USES = {
    click: "clickable", dblclick: "clickable", mousedown: "clickable", mouseup: "clickable", pointerdown: "clickable",
    pointerup: "clickable", mouseover: "hoverable", mouseenter: "hoverable", drop: "droppable", dragover: "droppable",
    // Beside text fields, only a framework's root asks for this: it listens for every event, on others' behalf.
    compositionupdate: "delegates",
  };
  let pending_events = [];
  const note = (target, type) => {
    if (Object.hasOwn(USES, type) && target instanceof Element && pending_events.length < 1e5) pending_events.push([new WeakRef(target), USES[type]]);
  };
  wrap(EventTarget.prototype, "addEventListener", (original, self, values) => (note(self, values[0]), Reflect.apply(original, self, values)));
  for (const { prototype } of [HTMLElement, SVGElement]) {
    for (const type of Object.keys(USES)) {
      const property = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
      if (!property) continue;
      wrap(property, "set", (original, self, values) => (values[0] && note(self, type), Reflect.apply(original, self, values)));
      Object.defineProperty(prototype, `on${type}`, property);
    }
  }
  listen.call(window, "lectern-tell", () => {
    pending_events = pending_events.filter(([reference, detail]) => {
      const element = reference.deref();
      if (element?.isConnected) dispatch.call(element, new CustomEvent("lectern-use", { detail, composed: true }));
      return element && !element.isConnected;
    });
  });

  // A timer belongs to the action during which it was set, or to that of the timer that set it.
  let action = 0;
  let running = null;
  const pending = new Map();
  // Code after `await sleep()` runs a few microtasks after the timer's own callback.
  const leave = (hops) => queueMicrotask(() => (hops ? leave(hops - 1) : (running = null)));
  for (const [start, cancel, kind] of [["setTimeout", "clearTimeout", "t"], ["setInterval", "clearInterval", "t"], ["requestAnimationFrame", "cancelAnimationFrame", "f"]]) {
    const repeats = start === "setInterval";
    wrap(window, start, (original, self, [callback, ...rest]) => {
      if (typeof callback !== "function") return Reflect.apply(original, self, [callback, ...rest]);
      const timer = { action: running?.action ?? action, delay: Number(rest[0]) || 0, repeats };
      const run = function (...values) {
        if (!repeats) pending.delete(kind + id);
        running = timer;
        try {
          return Reflect.apply(callback, this, values);
        } finally {
          leave(4);
        }
      };
      const id = Reflect.apply(original, self, [run, ...rest]);
      pending.set(kind + id, timer);
      return id;
    });
    wrap(window, cancel, (original, self, values) => (pending.delete(kind + values[0]), Reflect.apply(original, self, values)));
  }
  const ANIMATION_STEP = 50;
  const answer = (question, test) =>
    listen.call(window, question, (event) => [...pending.values()].some((timer) => test(timer, event.detail)) && event.preventDefault());
  listen.call(window, "lectern-act", () => action++);
  answer("lectern-due", (timer, within) => timer.action === action && timer.delay <= (timer.repeats && within <= 1000 ? ANIMATION_STEP : within));
  answer("lectern-moving", (timer) => timer.delay <= ANIMATION_STEP);
})();
