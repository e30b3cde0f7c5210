// The globals of a script. The file's value is the function that installs them,
// and that returns the two ways in which the engine drives the script.

/**
 * @typedef {object} Host
 * @property {(prompt: string, options: string, stack: string) => number} call
 * @property {(type: "phase" | "log", text: string) => void} note
 * @property {(result: string | undefined) => void} returned
 * @property {(thrown: unknown, calls: number[]) => void} failed
 *
 * @typedef {{ call: number, value: unknown, failure?: { kind: string, message: string } }} Order
 * @typedef {{ resolve: (value: unknown) => void, reject: (error: Error) => void, error: Error }} Waiting
 */

(/** @param {Host} host @param {string} args @param {string} cwd */ function (host, args, cwd) {
  "use strict";
  const { parse, stringify } = JSON;
  /** @type {Map<number, Waiting>} */
  const waiting = new Map();
  /** The failed calls that each error stands for, which a resume asks again. @type {WeakMap<object, number[]>} */
  const culprits = new WeakMap();

  /** @param {unknown} thrown @returns {number[]} */
  const culpritsOf = (thrown) => culprits.get(Object(thrown)) ?? culprits.get(Object(Object(thrown).cause)) ?? [];

  /** @param {string} prompt @param {object} [options] @returns {Promise<unknown>} */
  function run_agent(prompt, options = {}) {
    if (typeof prompt !== "string" || prompt.trim() === "") {
      throw new TypeError("run_agent takes a prompt, a string that is not blank, and then its options");
    }
    // Made now, the error has the place of the call.
    const error = new Error();
    const number = host.call(prompt, stringify(options) ?? "0", String(error.stack));
    return new Promise((resolve, reject) => waiting.set(number, { resolve, reject, error }));
  }

  /** Waits for all, so that one failure stops no other's work. @param {Promise<unknown>[]} promises @returns {Promise<unknown[]>} */
  async function all(promises) {
    const failures = (await Promise.allSettled(promises)).flatMap((ended) => (ended.status === "rejected" ? [ended.reason] : []));
    // Only the first is thrown, so it stands for the others too.
    if (failures.length > 0) culprits.set(Object(failures[0]), failures.flatMap(culpritsOf));
    return Promise.all(promises);
  }

  /** @param {unknown} list @returns {boolean} */
  const areFunctions = (list) => Array.isArray(list) && list.every((item) => typeof item === "function");

  /** @param {(() => unknown)[]} thunks @returns {Promise<unknown[]>} */
  function parallel(thunks) {
    if (!areFunctions(thunks)) {
      throw new TypeError("parallel takes an array of functions, as in parallel([() => run_agent(…), () => run_agent(…)])");
    }
    return all(thunks.map(async (thunk) => thunk()));
  }

  /** @param {unknown[]} items @param {...(last: unknown, item: unknown, index: number) => unknown} stages @returns {Promise<unknown[]>} */
  function pipeline(items, ...stages) {
    if (!Array.isArray(items) || !areFunctions(stages)) {
      throw new TypeError("pipeline takes an array, and then a function for each stage");
    }
    return all(
      items.map(async (item, index) => {
        let last = item;
        for (const stage of stages) last = await stage(last, item, index);
        return last;
      }),
    );
  }

  /** Gives a form in JSON to the values that have none. @param {string} _key @param {unknown} value @returns {unknown} */
  function plain(_key, value) {
    if (value instanceof Error) return { ...value, message: value.message };
    if (value instanceof Map) return Object.fromEntries(value);
    return value instanceof Set ? [...value] : value;
  }

  /** A line of progress never ends the work. @param {unknown} value @returns {string} */
  function show(value) {
    try {
      return typeof value === "object" && !(value instanceof Error) ? stringify(value, plain) : String(value);
    } catch {
      return "[a value that JSON cannot hold]";
    }
  }
  /** @param {...unknown} values @returns {void} */
  const log = (...values) => host.note("log", values.map(show).join(" "));
  /** @param {unknown} title @returns {void} */
  const phase = (title) => host.note("phase", show(title));

  /** @param {string} name @returns {() => never} */
  const refuse = (name) =>
    function () {
      throw new TypeError(`${name} is not available, so that a script always makes the same calls; pass the value in args`);
    };
  const date = refuse("Date");
  Math.random = refuse("Math.random");
  Object.assign(globalThis, { run_agent, parallel, pipeline, phase, log, cwd, args: args === "" ? undefined : parse(args) });
  /** What older scripts for pi-flow call. @returns {never} */
  const agent = () => {
    throw new TypeError('there is no agent(…): write run_agent(prompt, { profile: "scout" }), with profile in place of subagent_type');
  };
  Object.assign(globalThis, { agent });
  Object.assign(globalThis, { Date: Object.assign(date, { now: date, parse: date, UTC: date }), console: { log, info: log, warn: log, error: log } });

  /** @param {string} key @param {unknown} value @returns {unknown} */
  function settled(key, value) {
    if (value instanceof Promise) throw new TypeError("the result holds a promise: an await is missing");
    return plain(key, value);
  }

  return {
    /** @param {() => Promise<unknown>} body @returns {void} */
    start(body) {
      body()
        .then((result) => host.returned(stringify(result, settled)))
        .catch((thrown) => host.failed(thrown, culpritsOf(thrown)));
    },
    /** @param {string} line @returns {void} */
    settle(line) {
      /** @type {Order} */
      const { call, value, failure } = parse(line);
      const { resolve, reject, error } = /** @type {Waiting} */ (waiting.get(call));
      waiting.delete(call);
      culprits.set(error, [call]);
      if (failure) reject(Object.assign(error, failure, { name: "AgentError" }));
      else resolve(value);
    },
  };
});
