// What passes between the page and its session. Integers that may be large travel as strings.

/** What each host's `transport.js` gives the page. */
export interface Connection {
  call(name: string, body?: string | Blob): Promise<Uint8Array<ArrayBuffer>>;
  /** Analyses the pattern, away from the session. It gives a Report as JSON, unless it is stopped. */
  ask(topic: string, stop: AbortSignal): Promise<Uint8Array<ArrayBuffer>>;
}

/** The reply to `state`. A rectangle is x, y, width and height. */
export interface State {
  generation: string;
  population: string;
  bounds: string[] | null;
  /** The first and how many, if they are bounded. */
  columns: string[] | null;
  rows: string[] | null;
  /** With its grid. */
  rule: string;
  states: number;
  isHexagonal: boolean;
  name: string | null;
  comments: string[];
  /** It changes when another pattern takes this one's place. */
  story: number;
  /** The generation and the edition of the start, and of each change since. */
  origins: [string, number][];
  /** Where the cells were at the start. */
  home: string[] | null;
  /** What an edit or a paste has left floating. */
  selection: string[] | null;
  canUndo: boolean;
  canRedo: boolean;
  /** Whether the last change was refused for a loss, which the call `force` allows. */
  canForce: boolean;
}

/** The last reply to `act`, `load` and `paste`. Until a run has arrived, each reply is `{ reached }` instead. */
export interface Result {
  state: State;
  /** The generations whose populations were counted on the way. */
  points: string[][];
  warnings: string[];
}

export interface Report {
  facts: string[][];
  remark: string | null;
  /** The first row of each has its titles. */
  tables: string[][][];
}

/** The reply to `lesson`: a board, and what each algorithm makes of it. */
export interface Lesson {
  rule: string;
  wraps: boolean;
  /** If so, the rows have a margin that nothing can cross in one generation. */
  isInfinite: boolean;
  rows: number[][];
  next: number[][];
  /** After pass one. */
  sign: number[][];
  plusTwo: number[][];
  /** By x and y. */
  counts: [number[], number][];
}
