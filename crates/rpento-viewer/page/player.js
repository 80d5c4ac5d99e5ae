// Making changes one after another, playing, and giving up a long computation.

/** @import { Connection, Report, Result } from "./protocol.js" */

/** A computation that has taken this many milliseconds shows its progress, and gives way to the next command. */
const PATIENCE = 300;

/** @param {Uint8Array} bytes */
const parse = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

export class Player {
  /** Told of a long computation, and with `null` of its end. @type {(progress: {reached?: string} | null) => void} */
  onProgress = () => {};
  onPlayOrPause = () => {};
  /** Told whether any job is still to be done, each time that one comes or ends. @type {(isBusy: boolean) => void} */
  onBusy = () => {};

  /** Each time that play starts it is a new object, so that an old loop can tell that it is over. @type {object | null} */
  #playing = null;
  /** Aborting it stops every job that has been asked for so far. */
  #jobs = new AbortController();
  /** @type {Promise<unknown>} */
  #lastJob = Promise.resolve();
  #jobsToDo = 0;
  #isSlow = false;
  /** How many questions have no answer yet. Any of them may take for ever. */
  #questions = 0;

  /**
   * @param {Connection} connection
   * @param {(result: Result) => unknown} show The next change waits for it
   */
  constructor(connection, show) {
    this.connection = connection;
    this.show = show;
  }

  get isPlaying() {
    return this.#playing !== null;
  }

  /**
   * Makes a call that changes nothing, with JSON both ways.
   * @param {string} name
   * @param {unknown} [request]
   */
  async fetch(name, request) {
    return parse(await this.connection.call(name, JSON.stringify(request)));
  }

  /**
   * Does a job when all earlier ones are done.
   * @template T
   * @param {(stop: AbortSignal) => Promise<T>} job
   */
  inTurn(job) {
    const stop = this.#jobs.signal;
    this.onBusy(++this.#jobsToDo > 0);
    const result = this.#lastJob.then(async () => {
      const timer = setTimeout(() => {
        this.#isSlow = true;
        this.onProgress({});
      }, PATIENCE);
      return job(stop).finally(() => {
        clearTimeout(timer);
        this.#isSlow = false;
        this.onProgress(null);
        this.onBusy(--this.#jobsToDo > 0);
      });
    });
    this.#lastJob = result.catch(() => {});
    return result;
  }

  /**
   * Makes a call that may change the pattern, and shows its result. A long run comes back unfinished after each slice.
   * @param {"act" | "load" | "load-afresh" | "restore" | "paste" | "force"} name
   * @param {string | Blob} body
   * @returns {Promise<Result>}
   */
  change(name, body) {
    return this.inTurn(async (stop) => {
      let reply;
      try {
        reply = parse(await this.connection.call(name, body));
        while (!reply.state) {
          if (this.#isSlow) this.onProgress(reply);
          reply = await this.fetch("act", { action: stop.aborted ? "stop" : "resume" });
        }
      } catch (error) {
        // A run that fails may still have come some way.
        this.pause();
        const state = await this.fetch("state").catch(() => undefined);
        if (state) await this.show({ state, points: [], warnings: [] });
        throw error;
      }
      await this.show(reply);
      return reply;
    });
  }

  /** Pauses, and gives up a computation if it is keeping the user waiting. */
  interrupt() {
    if (this.isPlaying || this.#isSlow || this.#questions > 0) this.cancel();
  }

  /** @param {object} action */
  instead(action) {
    this.interrupt();
    return this.change("act", JSON.stringify(action));
  }

  /** @param {string | Blob} file */
  load(file) {
    this.cancel();
    return this.change("load", file);
  }

  /**
   * @param {"identify" | "lifespan"} topic
   * @returns {Promise<Report | undefined>} Nothing if it was cancelled
   */
  ask(topic) {
    this.interrupt();
    this.#questions += 1;
    return this.inTurn(async (stop) => {
      try {
        stop.throwIfAborted();
        return parse(await this.connection.ask(topic, stop));
      } catch (error) {
        if (!stop.aborted) throw error;
      } finally {
        this.#questions -= 1;
      }
    });
  }

  /**
   * Plays until it is paused, or fails, or has no next step.
   * @param {() => {generations: bigint, milliseconds: number} | undefined} pace The size of that step, and its time
   */
  async play(pace) {
    this.interrupt();
    const mine = (this.#playing = {});
    this.onPlayOrPause();
    try {
      for (let step; this.#playing === mine && (step = pace());) {
        const { generations, milliseconds } = step;
        await Promise.all([
          this.change("act", JSON.stringify({ action: "advance", generations: String(generations) })),
          new Promise((wake) => setTimeout(wake, Math.min(milliseconds, 1e9) - 1)),
        ]);
      }
    } finally {
      if (this.#playing === mine) this.pause();
    }
  }

  pause() {
    this.#playing = null;
    this.onPlayOrPause();
  }

  /** Pauses, and gives up whatever is being computed. */
  cancel() {
    this.pause();
    this.#jobs.abort();
    this.#jobs = new AbortController();
  }

  /** Frees the session. */
  close() {
    this.cancel();
    return this.inTurn(() => this.connection.call("close"));
  }
}
