import { fork } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** One use of `combo … --format json`, and what it is for. */
export interface Order {
  /** The URI of the flow that the run is of. */
  flow: string;
  /** Set for a try. */
  tries?: Tried;
  program: string;
  args: string[];
  cwd: string;
  input?: string;
  /** Where the keeper listens. */
  address: string;
}

/** A run's directory, and the visit of it that is tried. */
export interface Tried {
  dir: string;
  visit: string;
}

/** What `combo` prints. A run that was launched has `runDir`, and a try `tries`. */
export interface Result {
  ok: boolean;
  refused?: string;
  faults?: { code: string; message: string; hint?: string }[];
  runDir?: string;
  output?: unknown;
  question?: { text: string };
  before?: Answer;
  tries?: Answer[];
}

export interface Answer {
  ok: boolean;
  /** Its model and cost, its output and its patch, as the terminal shows them. */
  text: string;
}

/**
 * A `combo` process that belongs to no window and no terminal, so that a reload neither ends it nor starts it again.
 * Its folder holds its order and all that it prints. keeper.ts is the other end.
 */
export class Job {
  readonly order: Order;
  readonly #folder: string;
  #keeper: Socket | undefined;
  #stopped = false;

  constructor(folder: string) {
    this.#folder = folder;
    this.order = JSON.parse(this.#read("order.json")) as Order;
  }

  /** Whether its end has been shown. */
  get seen(): boolean {
    return existsSync(join(this.#folder, "seen"));
  }

  /** Whether this window asked it to stop. */
  get stopped(): boolean {
    return this.#stopped;
  }

  /** Resolves once the process has ended: at once, if it already has. */
  ended(): Promise<void> {
    const keeper = connect(this.order.address);
    this.#keeper = keeper;
    // A keeper that cannot be reached has gone, and "close" follows the error.
    return new Promise((resolve) => keeper.on("error", () => undefined).on("close", () => resolve()));
  }

  /** Is Ctrl+C to the process, while `ended` waits for it. */
  stop(): void {
    this.#stopped = true;
    this.#keeper?.write("stop");
  }

  /** What it has written to stderr so far. */
  progress(): string {
    return this.#read("stderr");
  }

  /** There is none after bad usage, or a kill. */
  result(): Result | undefined {
    try {
      return JSON.parse(this.#read("stdout")) as Result;
    } catch {
      return undefined;
    }
  }

  /** Why it was refused or broke off, if it was. */
  trouble(): string | undefined {
    const result = this.result();
    if (result === undefined && !this.#stopped && existsSync(this.#folder)) {
      const lastLine = this.progress().trim().split("\n").at(-1) ?? "";
      return lastLine.startsWith("combo: ") ? lastLine : `combo ended with no result. ${lastLine}`;
    }
    const faults = result?.faults?.map(({ code, message, hint }) => `${code}: ${message}${hint ? ` (${hint})` : ""}`);
    return result?.refused ?? faults?.join("\n");
  }

  markSeen(): void {
    writeFileSync(join(this.#folder, "seen"), "");
  }

  remove(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  /** Another window on the same folder may have removed the job. */
  #read(name: string): string {
    const path = join(this.#folder, name);
    return existsSync(path) ? readFileSync(path, "utf8") : "";
  }
}

/** The jobs of all windows, as one window knows them. */
export class Jobs {
  readonly #home: string;
  readonly #keeper: string;
  /** The folders of those that it has started or adopted. */
  readonly #known = new Set<string>();
  /** The others, by folder. It is asked at each change of editor, and reads an order only once. */
  readonly #unwanted = new Map<string, Job>();

  /** `keeper` is the path of keeper.ts, or of its bundle. */
  constructor(home: string, keeper: string) {
    this.#home = home;
    this.#keeper = keeper;
    mkdirSync(home, { recursive: true, mode: 0o700 });
  }

  /** Returns the wanted ones that are new to it, oldest first. */
  adopt(isWanted: (order: Order) => boolean): Job[] {
    const adopted: Job[] = [];
    for (const name of readdirSync(this.#home).sort()) {
      const folder = join(this.#home, name);
      const isNew = !this.#known.has(folder) && (this.#unwanted.has(folder) || existsSync(join(folder, "order.json")));
      if (!isNew) {
        continue;
      }
      const job = this.#unwanted.get(folder) ?? new Job(folder);
      if (isWanted(job.order)) {
        this.#known.add(folder);
        adopted.push(job);
      } else {
        this.#unwanted.set(folder, job);
      }
    }
    return adopted;
  }

  async start(wanted: Omit<Order, "address">): Promise<Job> {
    const name = `combo-${Date.now()}-${randomBytes(6).toString("hex")}`;
    const folder = join(this.#home, name);
    const order = join(folder, "order.json");
    const address = join(process.platform === "win32" ? "\\\\.\\pipe" : tmpdir(), name);
    this.#known.add(folder);
    mkdirSync(folder, { recursive: true });
    // To another window, a job whose keeper does not answer has ended. So the keeper gives the order its name, once it listens.
    writeFileSync(`${order}.new`, JSON.stringify({ ...wanted, address }));

    const outputs = ["stdout", "stderr"].map((file) => openSync(join(folder, file), "w"));
    const keeper = fork(this.#keeper, [order], { detached: true, execArgv: [], stdio: ["ignore", ...outputs, "ipc"] });
    outputs.forEach((output) => closeSync(output));
    keeper.unref();
    // It disconnects once it listens.
    await once(keeper, "disconnect");
    if (!existsSync(order)) {
      const why = readFileSync(join(folder, "stderr"), "utf8");
      rmSync(folder, { recursive: true });
      throw new Error(`combo could not be started. ${why}`);
    }
    return new Job(folder);
  }
}
