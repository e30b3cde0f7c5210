import * as vscode from "vscode";

/** A terminal that only shows text. VS Code has no process behind it to start again after a restart. */
export class RunTerminal {
  readonly #written = new vscode.EventEmitter<string>();
  readonly #terminal: vscode.Terminal;
  /** What was written before the terminal opened, which it would drop. */
  #early: string[] | undefined = [];

  /** `interrupt` is called at Ctrl+C. */
  constructor(name: string, interrupt: () => void) {
    const pty: vscode.Pseudoterminal = {
      onDidWrite: this.#written.event,
      open: () => {
        this.#written.fire(this.#early?.join("") ?? "");
        this.#early = undefined;
      },
      close: () => this.#written.dispose(),
      handleInput: (keys) => keys.includes("\x03") && interrupt(),
    };
    this.#terminal = vscode.window.createTerminal({ name, pty, isTransient: true, iconPath: new vscode.ThemeIcon("play") });
  }

  get closed(): boolean {
    return this.#terminal.exitStatus !== undefined;
  }

  show(): void {
    this.#terminal.show(true);
  }

  /** A model's text stays text: no control character reaches the terminal. */
  write(text: string): void {
    const plain = text.replace(/[^\P{Cc}\n\t]/gu, "").replaceAll("\n", "\r\n");
    if (this.#early === undefined) {
      this.#written.fire(plain);
    } else {
      this.#early.push(plain);
    }
  }
}
