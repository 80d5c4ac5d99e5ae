/** A whole number. From 2^53 up it must be a BigInt, since a number would be rounded. */
export type Integer = number | bigint;

/** An array of numbers or booleans, or a typed array. */
export type Row = { [column: number]: number | boolean; readonly length: number };

/** A typed array of any kind, such as a `Uint8Array`. */
export type TypedArray = ArrayBufferView & { readonly length: number };

export interface StepOptions {
  /** The default is 1. */
  generations?: Integer;
  /** Such as `"B36/S23"` or `"HighLife"`. The default is Life. */
  rule?: string;
  /** The default is `"dead"`. */
  edges?: "dead" | "wrap";
}

/** Advances a board in place, all cells at once. If it throws, no cell has changed. */
export function step(board: Row[], options?: StepOptions): void;
/** The same for a flat board, whose rows follow each other and are each `width` cells long. It is the quicker way. */
export function step(cells: TypedArray, options: StepOptions & { width: number }): void;

/** A source that cannot be read for sure throws an error, which names the option to go on with. */
export interface ReadOptions {
  /** Replaces the source's own rule. It may have a grid, as in `"B3/S23:T64,64"`. */
  rule?: string;
  /** Bounds the source's own rectangle, or with `"none"` puts it on the infinite plane. */
  edges?: "dead" | "wrap" | "none";
  /** What is alive, where the source does not say: `"black"` or `"white"` in an image, or a picture's character. */
  alive?: string;
  /** The pattern to take from a zip file that holds several. */
  member?: string;
  /** Reads two columns as the x and y of live cells. */
  coordinates?: boolean;
  /** Lets a grid cut off live cells. */
  clip?: boolean;
  /** Allows any other loss, such as that of a file that is cut short. */
  force?: boolean;
}

/** A pattern that runs, on the infinite plane or on its own grid. It chooses its own algorithm. */
export class Universe {
  /**
   * @param source A pattern's text or file in any known format, a name such as `glider` or `soup:64x64`, or a matrix, which has
   * dead edges.
   */
  constructor(source: string | Uint8Array | Row[], options?: ReadOptions);
  /** Advances by exactly so many generations, or else one. */
  advance(generations?: Integer): void;
  readonly generation: bigint;
  readonly population: bigint;
  /** The rule, with its grid if that is bounded. */
  readonly rule: string;
  /** The smallest rectangle around the live cells, if there are any. */
  readonly boundingBox: { x: bigint; y: bigint; width: bigint; height: bigint } | null;
  /** The state of a cell. */
  get(x: Integer, y: Integer): number;
  /** The states of a rectangle, row by row. They are written to `out` if that is given, and it must be just as long. */
  read(x: Integer, y: Integer, width: Integer, height: Integer, out?: Uint8Array): Uint8Array;
  /** Sets the state of a cell, to 1 unless another is given. */
  set(x: Integer, y: Integer, state?: number): void;
  /**
   * The pattern as RLE, or in another format that is text, such as `"mc"`, `"cells"` or `"json"`. Cells that the format
   * would give back as their opposites, as under a B0 rule, need `force`.
   */
  toString(format?: string, options?: { force?: boolean }): string;
  /** Gives its memory back now, rather than when it is collected. It cannot be used again. */
  free(): void;
}

/** The vector instructions in use. */
export const instructionSet: string;
