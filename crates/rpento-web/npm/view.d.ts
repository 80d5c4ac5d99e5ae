/**
 * `<rpento-view>` shows the pattern that is written inside it. Importing this module defines it.
 * Its attributes are `autoplay`, `follow`, `speed`, `rule`, `theme` and `lesson`.
 */
export class RpentoView extends HTMLElement {
  /** Plays whenever it is in sight. */
  play(): void;
  pause(): void;
  /** Pauses, and advances by one generation, or a lesson by one step. */
  step(): Promise<void>;
  /** Pauses, and goes back to the pattern as it is written. */
  reset(): Promise<void>;
}

declare global {
  interface HTMLElementTagNameMap {
    "rpento-view": RpentoView;
  }
}
