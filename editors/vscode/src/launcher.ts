import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { join } from "node:path";
import * as vscode from "vscode";
import { Jobs, type Job, type Order } from "./jobs.ts";
import { findProgram } from "./programs.ts";

/** The only way to `combo`, so that trust is checked in one place: a lens and the preview pass by a command's `enablement`. */
export class Launcher {
  readonly #context: vscode.ExtensionContext;
  readonly #jobs: Jobs;
  readonly #claims = new Set<string>();

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    // A workspace's own storage will not do: a window gets another while the one before its reload still holds the first.
    const workspace = vscode.workspace.workspaceFile ?? vscode.workspace.workspaceFolders?.[0]?.uri;
    const name = createHash("sha256").update(String(workspace)).digest("hex").slice(0, 16);
    this.#jobs = new Jobs(join(context.globalStorageUri.fsPath, name), context.asAbsolutePath("dist/keeper.cjs"));
  }

  jobs(): Job[] {
    return this.#jobs.list();
  }

  /** Does work that may cost money, unless the same work is under way: so a double click pays once. */
  async once(what: string, work: () => Promise<void>): Promise<void> {
    if (this.#claims.has(what)) {
      return;
    }
    this.#claims.add(what);
    try {
      await work();
    } finally {
      this.#claims.delete(what);
    }
  }

  start(order: Omit<Order, "program" | "address">): Promise<Job> {
    return this.#jobs.start({ ...order, program: this.#program() });
  }

  /** Returns what a use of `combo` that calls no model prints. */
  read(args: string[], cwd: string): Promise<string> {
    const program = this.#program();
    return new Promise((resolve, reject) => {
      execFile(program, args, { cwd, maxBuffer: Infinity }, (error, stdout, stderr) =>
        error === null ? resolve(stdout) : reject(new Error(stderr.trim() || error.message)),
      );
    });
  }

  #program(): string {
    requireTrust();
    return findProgram(this.#context, "combo");
  }
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error("This starts combo, which needs a trusted workspace.");
  }
}

export function userFlags(): string[] {
  return vscode.workspace.getConfiguration("combo").get<string[]>("runArguments", []);
}

/** Saves a flow, and the agents and flows that it may use. Other files stay unsaved, since a change to one refuses a rerun. */
export async function saveFlow(flow: string): Promise<void> {
  const used = vscode.workspace.textDocuments.filter(({ uri }) => uri.toString() === flow || uri.path.includes("/.pi/"));
  for (const document of used.filter(({ isDirty }) => isDirty)) {
    const saved = await document.save();
    if (!saved) {
      throw new Error(`${document.fileName} could not be saved.`);
    }
  }
}
