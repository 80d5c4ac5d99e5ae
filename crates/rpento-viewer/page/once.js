// Work that is done once, unless it fails.

/**
 * Gives a function that starts the `work` when it is first called, and again only after a failure.
 * @template T
 * @param {() => Promise<T>} work
 */
export function onceItWorks(work) {
  /** @type {Promise<T> | undefined} */
  let result;
  return () =>
    (result ??= work().catch((error) => {
      result = undefined;
      throw error;
    }));
}
