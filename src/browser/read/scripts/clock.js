// Earlier reads have run a reused tab's virtual clock on. This sets every calendar clock of a page or a worker back by
// that skew. Clocks that count from the time origin are left alone and agree, since the origin moves back too.
(/** @type {number} */ skew, /** @type {number} */ trueTime) => {
  // A page that Chrome moved to a new process has a clock that is not ahead.
  if (Date.now() - trueTime < skew - 2) return;
  const change = (owner, name, apply) => (owner[name] = new Proxy(owner[name], { apply }));
  const changeGetter = (owner, name, adjust) => {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    const get = new Proxy(property.get, { apply: (target, self) => adjust(Reflect.apply(target, self, [])) });
    Object.defineProperty(owner, name, { ...property, get });
  };

  change(Date, "now", (now) => now() - skew);
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, values, as) => Reflect.construct(target, values.length ? values : [target.now()], as),
    apply: (target) => String(new target(target.now())),
  });
  changeGetter(Performance.prototype, "timeOrigin", (origin) => origin - skew);
  const construct = (target, [parts, name, options], as) => Reflect.construct(target, [parts, name, { ...options, lastModified: options?.lastModified ?? Date.now() }], as);
  globalThis.File = File.prototype.constructor = new Proxy(File, { construct });
  if (globalThis.document) {
    // The timeline catches up with the virtual clock only after the first frames.
    const start = performance.now();
    changeGetter(AnimationTimeline.prototype, "currentTime", (time) => (typeof time === "number" ? Math.max(time, start) : time));
    // With no Last-Modified header, it is the present to the second, as in 01/31/2027 23:59:59.
    const present = () => new Date().toLocaleString("en-US", { day: "2-digit", month: "2-digit", year: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit", hourCycle: "h23" });
    changeGetter(Document.prototype, "lastModified", (text) => (Math.abs(Date.parse(text) - Date.now() - skew) < 1000 ? present().replace(",", "") : text));
  }

  const formats = Intl.DateTimeFormat.prototype;
  changeGetter(formats, "format", (format) => (date = Date.now()) => format(date));
  change(formats, "formatToParts", (target, self, [date = Date.now()]) => Reflect.apply(target, self, [date]));

  const now = globalThis.Temporal?.Now;
  if (!now) return;
  change(now, "instant", (instant) => instant().subtract({ milliseconds: skew }));
  const zoned = (zone = now.timeZoneId()) => now.instant().toZonedDateTimeISO(zone);
  change(now, "zonedDateTimeISO", (_target, _self, [zone]) => zoned(zone));
  for (const kind of ["DateTime", "Date", "Time"]) change(now, `plain${kind}ISO`, (_target, _self, [zone]) => zoned(zone)[`toPlain${kind}`]());
};
