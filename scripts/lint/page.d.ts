// What the page scripts use and TypeScript's library lacks.

/** Where the scripts of the isolated world leave their functions for Rust to call. */
declare var lectern: Record<string, any>;
declare var navigation: { addEventListener(type: string, listener: (event: any) => void): void } | undefined;

/** The reports that hooks.js sends to probe.js. */
declare function addEventListener(type: `lectern-${string}`, listener: (event: FocusEvent & { relatedTarget: Element }) => void): void;

/** For the example that runs in Node. */
declare const process: { env: Record<string, string | undefined> };
