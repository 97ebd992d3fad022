// Counts the work that a page or a worker has handed to the browser, which neither its timers nor the network show:
// storage, decoding, cryptography and the like. Runs among the page's own scripts, which can only spoil their own wait.
(() => {
  // A worker's timer that is due later than this fires when the page's clock gets there. Longer chains are tickers.
  const SHORT_DELAY = 250;
  const LONGEST_CHAIN = 50;
  const pending = new Set();
  let done = 0;
  const begin = () => {
    const end = () => void (pending.delete(end) && done++);
    pending.add(end);
    return end;
  };

  // `track` gets what the method returns and its object, and gives what the page is to get.
  const wrap = (owner, names, track) => {
    for (const name of names.split(" ")) {
      if (typeof owner?.[name] !== "function") continue;
      owner[name] = new Proxy(owner[name], { apply: (target, self, values) => track(Reflect.apply(target, self, values), self) });
    }
  };
  const promise = (result) => result.finally(begin());
  const until = (events, target) => {
    const end = begin();
    for (const event of events) target.addEventListener(event, end);
    return target;
  };

  // Touching an interface makes the browser build it, so each is hooked only once the page asks for the way to it.
  const onFirstUse = (name, hook) => {
    const own = Object.getOwnPropertyDescriptor(self, name);
    const restore = () => (own ? Object.defineProperty(self, name, own) : delete self[name]);
    const get = () => (restore(), hook(), self[name]);
    const set = (value) => {
      restore();
      self[name] = value;
    };
    Object.defineProperty(self, name, { configurable: true, enumerable: own?.enumerable, get, set });
  };
  onFirstUse("indexedDB", () => {
    wrap(IDBFactory.prototype, "open deleteDatabase", (request) => until(["success", "error", "blocked"], request));
    wrap(IDBFactory.prototype, "databases", promise);
    wrap(IDBDatabase.prototype, "transaction", (transaction) => until(["complete", "abort"], transaction));
  });
  onFirstUse("crypto", () => wrap(self.SubtleCrypto?.prototype, "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign unwrapKey verify", promise));
  onFirstUse("fetch", () => wrap(Response.prototype, "arrayBuffer blob bytes formData json text", promise));
  onFirstUse("WebAssembly", () => wrap(WebAssembly, "compile compileStreaming instantiate instantiateStreaming", promise));
  onFirstUse("FileReader", () => wrap(FileReader.prototype, "readAsArrayBuffer readAsDataURL readAsText", (result, reader) => (until(["loadend"], reader), result)));
  onFirstUse("Blob", () => {
    wrap(Blob.prototype, "arrayBuffer bytes text", promise);
    void self.fetch;
  });
  let hasSecureHooks = false;
  const hookSecureFeatures = () => {
    if (hasSecureHooks || !self.isSecureContext) return;
    hasSecureHooks = true;
    onFirstUse("caches", () => {
      wrap(self.CacheStorage?.prototype, "delete has keys match open", promise);
      wrap(self.Cache?.prototype, "add addAll delete keys match matchAll put", promise);
    });
    let hasFiles = false;
    wrap(self.StorageManager?.prototype, "estimate getDirectory", (result) => {
      if (!hasFiles) {
        wrap(FileSystemDirectoryHandle.prototype, "getDirectoryHandle getFileHandle removeEntry", promise);
        wrap(FileSystemFileHandle.prototype, "createWritable getFile", promise);
        wrap(WritableStream.prototype, "close", promise);
        wrap(FileSystemWritableFileStream.prototype, "write", promise);
        void self.Blob;
      }
      hasFiles = true;
      return promise(result);
    });
  };

  if (self.document) {
    hookSecureFeatures();
    const dispatch = EventTarget.prototype.dispatchEvent.bind(self);
    addEventListener("lectern-count-work", () => dispatch(new CustomEvent("lectern-work-counted", { detail: `${pending.size} ${done}` })));
    addEventListener("lectern-act", () => pending.clear());
    return;
  }

  // A worker. This runs before it has timers or the features of a secure context, so those are looked up later.
  // What it says to the page may bring content, and its timers need real time.
  for (const owner of [self, MessagePort.prototype, BroadcastChannel.prototype]) wrap(owner, "postMessage", () => void done++);
  const inherited = Object.getPrototypeOf(self);
  const timers = new Map();
  let chain = 0;
  self.setTimeout = (callback, delay = 0, ...values) => {
    if (typeof callback !== "function") return inherited.setTimeout.call(self, callback, delay);
    const link = chain + 1;
    const run = () => {
      timers.get(id)?.();
      timers.delete(id);
      chain = link;
      try {
        callback(...values);
      } finally {
        chain = 0;
      }
    };
    const id = inherited.setTimeout.call(self, run, delay);
    if (delay <= SHORT_DELAY && link <= LONGEST_CHAIN) timers.set(id, begin());
    return id;
  };
  self.clearTimeout = (id) => {
    timers.get(id)?.();
    timers.delete(id);
    inherited.clearTimeout.call(self, id);
  };
  // The round trip lets the messages and timers that are due run first.
  const { port1, port2 } = new MessageChannel();
  const count = () =>
    new Promise((resolve) => {
      hookSecureFeatures();
      port1.onmessage = () => resolve({ pending: pending.size, done });
      port2.postMessage(0);
      done--;
    });
  Object.defineProperty(self, "lecternCountWork", { value: count });
})();
