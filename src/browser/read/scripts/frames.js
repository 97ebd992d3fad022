// Chrome draws frames in real time, which a read's virtual clock leaves far behind. So callbacks that wait for a frame or
// for an idle moment get the page's own clock's time, and run by that clock when no frame comes.
(() => {
  const FRAME = 16;
  // A chain of frames gets their true rate for about five seconds, or for one if it may be drawing on a canvas, which
  // is costly and brings no text. It then goes on slowly, so that a figure that counts up still reaches its end.
  const QUICK_FRAMES = 320;
  const QUICK_FRAMES_WITH_CANVAS = 64;
  const SLOW_FRAME = 500;
  const { setTimeout, clearTimeout } = window;
  // A transition starts only if styles are worked out between the frames that set it up, and some controls wait for its end.
  const SETUP_FRAMES = 6;
  let startsTransitions = false;
  addEventListener("lectern-explore", () => (startsTransitions = true));
  let chain = 0;

  const runByClock = (start, stop, delayOf, argumentOf) => {
    const [request, cancelRequest, timers] = [Reflect.get(window, start), Reflect.get(window, stop), new Map()];
    const cancel = (id) => {
      cancelRequest(id);
      clearTimeout(timers.get(id));
      timers.delete(id);
    };
    const apply = (_target, _self, [callback, ...rest]) => {
      if (typeof callback !== "function") return request(callback);
      const link = chain + 1;
      const run = () => {
        cancel(id);
        if (startsTransitions && link <= SETUP_FRAMES) document.getAnimations();
        chain = link;
        try {
          callback(argumentOf());
        } finally {
          chain = 0;
        }
      };
      const id = request(run, ...rest);
      timers.set(id, setTimeout(run, delayOf(link)));
      return id;
    };
    window[stop] = new Proxy(cancelRequest, { apply: (_target, _self, [id]) => cancel(id) });
    window[start] = new Proxy(request, { apply });
  };
  const isQuick = (link) => link <= QUICK_FRAMES_WITH_CANVAS || (link <= QUICK_FRAMES && !document.getElementsByTagName("canvas")[0]);
  const delayOf = (link) => (isQuick(link) ? FRAME : SLOW_FRAME);
  runByClock("requestAnimationFrame", "cancelAnimationFrame", delayOf, () => performance.now());
  runByClock("requestIdleCallback", "cancelIdleCallback", delayOf, () => {
    // The virtual clock stands still during a task, so a loop that waits for its time to run out would never end.
    let left = 50;
    return { didTimeout: false, timeRemaining: () => Math.max(0, (left -= 0.05)) };
  });
})();
