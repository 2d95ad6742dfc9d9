// What every part of the adapter shares: the mirrored things by key, warnings, and update ranges.
import type { Scene } from "../scene.js";

type Range = [start: number, end: number];

/** An attribute, an interleaved buffer or a texture. */
interface Versioned {
  version: number;
  updateRanges: { start: number; count: number }[];
  clearUpdateRanges(): void;
}

interface Entry {
  id: Parameters<Scene["remove"]>[0];
}

export class Context {
  readonly #entries = new Map<string, { entry: Entry; round: number }>();
  readonly #warned = new Set<string>();
  #round = 0;
  #read = new Set<Versioned>();
  #pending: Promise<void>[] = [];

  constructor(
    readonly scene: Scene,
    private readonly onWarning: (message: string) => void,
  ) {}

  warn(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.add(message);
    this.onWarning(message);
  }

  has(key: string): boolean {
    return this.#entries.has(key);
  }

  /** The entry of `key`, which `refresh` sees once in each update. One that no update asks for is removed. */
  keep<T extends Entry>(key: string, create: () => T, refresh: (entry: T) => void): T {
    let kept = this.#entries.get(key);
    if (!kept) this.#entries.set(key, (kept = { entry: create(), round: -1 }));
    if (kept.round !== this.#round) {
      kept.round = this.#round;
      refresh(kept.entry as T);
    }
    return kept.entry as T;
  }

  /**
   * What has changed in an array of `length` numbers since the version `seen`.
   *
   * three.js clears ranges as it uploads, so after more than one version some may be gone. Then it is the
   * whole array, of which the module still commits only what differs.
   */
  changes(source: Versioned, seen: number | undefined, length: number): Range[] {
    if (source.version === seen) return [];
    this.#read.add(source);
    if (seen !== source.version - 1 || source.updateRanges.length === 0) return [[0, length]];
    const ranges = source.updateRanges.map(({ start, count }): Range => [
      start,
      Math.min(start + count, length),
    ]);
    return ranges.filter(([start, end]) => start < end);
  }

  /** Has the update wait for `work`. */
  wait(work: Promise<void>): void {
    this.#pending.push(work);
  }

  begin(): void {
    this.#round++;
  }

  async finish(): Promise<void> {
    for (const source of this.#read) source.clearUpdateRanges();
    const pending = this.#pending;
    [this.#read, this.#pending] = [new Set(), []];
    for (const [key, { entry, round }] of this.#entries) {
      if (round === this.#round) continue;
      this.#entries.delete(key);
      this.scene.remove(entry.id);
    }
    await Promise.all(pending);
  }
}

function isSame(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Array.isArray(a))
    return a.length === (b as unknown[]).length && a.every((own, i) => isSame(own, (b as unknown[])[i]));
  const [first, second] = [a as Record<string, unknown>, b as Record<string, unknown>];
  for (const key in first) if (!isSame(first[key], second[key])) return false;
  for (const key in second) if (!(key in first)) return false;
  return true;
}

/** Remembers plain data, to tell when it changes. It keeps what it is given, which must not be edited. */
export class Watch {
  #last: unknown;

  differs(value: unknown): boolean {
    if (isSame(value, this.#last)) return false;
    this.#last = value;
    return true;
  }
}

const serials = new WeakMap<object, number>();
let lastSerial = 0;

/** A number that no other object has. */
export function serial(object: object | null | undefined): number {
  if (!object) return 0;
  if (!serials.has(object)) serials.set(object, ++lastSerial);
  return serials.get(object)!;
}

export function rgb({ r, g, b }: { r: number; g: number; b: number }, factor = 1): [number, number, number] {
  return [r * factor, g * factor, b * factor];
}
