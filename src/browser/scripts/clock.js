// Hides from a page that earlier reads have run its tab's virtual clock on. stage.rs calls it with how far the clock is
// ahead, and with the true time.
(/** @type {number} */ lead, /** @type {number} */ trueTime) => {
  // A page that Chrome moved to a new process has a clock that is not ahead.
  const ahead = Math.max(0, Math.min(lead, Date.now() - trueTime));
  const behind = (owner, by) => {
    owner.now = new Proxy(owner.now, { apply: (target, self) => Reflect.apply(target, self, []) - by });
  };
  // Only the first document's time origin is a true time; a later one's is taken from this clock.
  behind(Performance.prototype, Math.min(ahead, performance.now()));
  behind(Date, ahead);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, values, as) => Reflect.construct(target, values.length ? values : [target.now()], as),
    apply: (target) => String(new target(target.now())),
  });
};
