// VS Code makes links of pasted URLs only in a fixed list of languages, so a flow's prose gets that here.
import * as vscode from "vscode";

/** Makes a link of the selected prose when a URL is pasted on it. */
export function registerLinkPasting(language: string): vscode.Disposable {
  const kind = vscode.DocumentDropOrPasteEditKind.Empty.append("markdown", "link", "uri");
  const provideDocumentPasteEdits = async (
    document: vscode.TextDocument,
    [selection, ...others]: readonly vscode.Range[],
    clipboard: vscode.DataTransfer,
  ): Promise<vscode.DocumentPasteEdit[]> => {
    const url = (await clipboard.get("text/plain")?.asString())?.trim() ?? "";
    const setting = vscode.workspace.getConfiguration("markdown", document).get("editor.pasteUrlAsFormattedLink.enabled");
    if (setting === "never" || !isUrl(url) || selection === undefined || others.length > 0 || !isPlainProse(document, selection)) {
      return [];
    }
    const destination = /[()]/.test(url) ? `<${url}>` : url;
    const link = new vscode.SnippetString("[").appendPlaceholder(document.getText(selection)).appendText(`](${destination})`);
    return [new vscode.DocumentPasteEdit(link, "Insert Markdown Link", kind)];
  };
  const metadata = { providedPasteEditKinds: [kind], pasteMimeTypes: ["text/plain"] };
  return vscode.languages.registerDocumentPasteEditProvider(language, { provideDocumentPasteEdits }, metadata);
}

function isUrl(text: string): boolean {
  return /^(https?:\/\/|file:\/\/|mailto:)[^\s<>]+$/i.test(text);
}

/** Reports whether a range is some words of one line that are not in the frontmatter, in code, or in a link already. */
function isPlainProse(document: vscode.TextDocument, range: vscode.Range): boolean {
  const words = document.getText(range).trim();
  const touches = (match: RegExpExecArray): boolean =>
    match.index < range.end.character && range.start.character < match.index + match[0].length;
  const codeAndLinks = document.lineAt(range.start).text.matchAll(/(`+).*?\1|\[[^\]]*\](\([^)]*\)|:.*)|<[^<>]*>|\w+:\/\/\S+/g);
  return range.isSingleLine && words !== "" && ![...codeAndLinks].some(touches) && !isFenced(document, range.start.line);
}

/** Reports whether a line is part of the frontmatter or of a fenced block. */
function isFenced(document: vscode.TextDocument, line: number): boolean {
  let fence: string | undefined;
  for (let i = 0; i <= line; i++) {
    const text = document.lineAt(i).text;
    if (fence === undefined) {
      fence = (i === 0 ? /^---/ : /`{3,}(?=[^`]*$)|~{3,}/).exec(text)?.[0];
    } else if (i < line && (fence === "---" ? text.trimEnd() === fence : text.trim().startsWith(fence))) {
      fence = undefined;
    }
  }
  return fence !== undefined;
}
