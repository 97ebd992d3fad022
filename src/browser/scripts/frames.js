// Chrome draws frames in real time, which a read's virtual clock leaves far behind. A figure that counts up would be
// read near zero. So a page's frame callbacks get its own clock's time, and run by that clock when no frame comes.
(() => {
  const LONGEST_WAIT = 500;
  const { setTimeout, clearTimeout, cancelAnimationFrame } = window;
  const timers = new Map();
  const cancel = (id) => {
    cancelAnimationFrame(id);
    clearTimeout(timers.get(id));
    timers.delete(id);
  };
  window.cancelAnimationFrame = new Proxy(cancelAnimationFrame, { apply: (_target, _self, [id]) => cancel(id) });
  window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(request, _self, [callback]) {
      if (typeof callback !== "function") return request(callback);
      const run = () => {
        cancel(id);
        callback(performance.now());
      };
      const id = request(run);
      timers.set(id, setTimeout(run, LONGEST_WAIT));
      return id;
    },
  });
})();
