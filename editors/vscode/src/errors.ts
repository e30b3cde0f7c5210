import * as vscode from "vscode";

/** Wraps a handler so that its failure is shown to the user. */
export function reporting<Arguments extends unknown[]>(
  handler: (...args: Arguments) => Promise<unknown>,
): (...args: Arguments) => Promise<void> {
  return async (...args) => {
    try {
      await handler(...args);
    } catch (error) {
      void vscode.window.showErrorMessage(withoutLinks(error instanceof Error ? error.message : String(error)));
    }
  };
}

/** A notification turns [text](command:…) into a link, and a message may quote a file or a model. */
export function withoutLinks(message: string): string {
  return message.replaceAll("](", "]\u200b(");
}
