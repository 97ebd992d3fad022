// What the page scripts use and TypeScript's library lacks.

/** Where the scripts of the isolated world leave their functions for Rust to call. */
declare var lectern: Record<string, any>;

/** The reports that hooks.js sends to probe.js. */
declare function addEventListener(type: `lectern-${string}`, listener: (event: FocusEvent & { relatedTarget: Element }) => void): void;

/** For the example that runs in Node. */
declare const process: { env: Record<string, string | undefined> };

// What the scripts that explore a page hand to each other.

type Box = { top: number; bottom: number; left: number; right: number };
/** A copy of an element: `opening` is its first item in a snapshot, and `element` the live one that it was made from. */
type Tree = { opening?: any[]; element?: Element; children: Part[]; text?: string; box?: Box };
type Part = Tree | string;
/** A task that stops whenever Rust must do something for it. */
type Steps<Result> = AsyncGenerator<{ wait: number } | { address: string } | "pointer" | "done", Result, void>;
type Explore = (root: HTMLElement) => Steps<void>;
type Status = { presses: boolean; onlyGets: boolean; isOver: boolean; stopsWhenScrolled: boolean; failures: { own: number; all: number } };
type Pane = { element: HTMLElement; followsWheel?: boolean; startsAtEnd?: boolean; lastEnd?: number };
/** How far a virtual list was scrolled when it was copied, and at which stop. */
type View = { x: number; y: number; stop: number; isSideways?: boolean };
/** One part of a virtual list, with all that has been seen of it. `place` is where it was first seen, `box` where last. */
type Slot = { tree: Tree; last: Tree; view: View; stop: number; box: Box; place: Box; index: string; parts?: Slot[]; recent?: Slot[]; order?: "down" | "across" };
